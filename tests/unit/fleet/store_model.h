#pragma once

#include <map>
#include <tuple>

#include "unit/fleet/store_testing.h"

namespace seatrial::store_testing {

// What a store should answer, worked out from the records themselves at every question.
class StoreModel {
 public:
  // A group's readings, runs and latency.
  using Summary =
      std::map<std::vector<std::string>, std::tuple<uint64_t, uint64_t, std::map<int, uint64_t>>>;

  void Append(const std::vector<Record>& records) {
    for (const Record& record : records) records_.emplace(record.batch, record);
  }

  std::unordered_map<KeyId, FleetKey> Keys() const {
    std::unordered_map<KeyId, FleetKey> keys;
    ForEachReading([&](const Record&, const Reading& reading) { keys[reading.id] = reading.key; });
    return keys;
  }

  std::vector<Install> Installs(int64_t since_day) const {
    std::map<Id128, std::map<KeyId, History>> histories;
    ForEachReading([&](const Record& record, const Reading& reading) {
      if (reading.key.stage.empty())
        histories[record.install][reading.id].emplace(record.opened, &reading);
    });
    std::vector<Install> installs;
    for (const auto& [id, by_key] : histories) {
      Install install;
      for (const auto& [key, history] : by_key) {
        if (DayOf(history.rbegin()->first) >= since_day) install.push_back(StintOf(key, history));
      }
      if (!install.empty()) installs.push_back(install);
    }
    return Sorted(installs);
  }

  // Without the limit.
  Summary Summarize(const SummaryQuery& query) const {
    Summary summary;
    ForEachReading([&](const Record& record, const Reading& reading) {
      const FleetKey& key = reading.key;
      const int64_t day = DayOf(record.opened);
      std::map<Dimension, std::string> text = {{Dimension::kName, key.name},
                                               {Dimension::kBackend, key.backend},
                                               {Dimension::kStage, key.stage},
                                               {Dimension::kSoc, key.soc},
                                               {Dimension::kDevice, key.device},
                                               {Dimension::kApi, std::to_string(key.api)},
                                               {Dimension::kSimulated, key.simulated ? "1" : "0"},
                                               {Dimension::kDay, std::to_string(day)}};
      if (reading.runs == 0 || day < query.since_day) return;
      for (const auto& [dimension, wanted] : query.only) {
        if (std::ranges::count(wanted, text[dimension]) == 0) return;
      }
      std::vector<std::string> values;
      for (const Dimension dimension : query.by) values.push_back(text[dimension]);
      auto& [readings, runs, latency] = summary[values];
      ++readings;
      runs += reading.runs;
      if (!query.with_latency) return;
      for (const auto& [bucket, count] : reading.latency.buckets()) latency[bucket] += count;
    });
    return summary;
  }

  std::vector<Reach> PolicyReach(int64_t since_day) const {
    std::map<std::tuple<int64_t, int64_t, bool>, uint64_t> counts;
    for (const auto& [id, record] : records_)
      ++counts[{DayOf(record.opened), record.policy, record.simulated}];
    std::vector<Reach> reach;
    for (const auto& [place, batches] : counts) {
      const auto& [day, policy, simulated] = place;
      if (day >= since_day) reach.push_back({day, policy, simulated, batches});
    }
    return reach;
  }

 private:
  using History = std::multimap<int64_t, const Reading*>;  // By time.

  void ForEachReading(const std::function<void(const Record&, const Reading&)>& visit) const {
    for (const auto& [id, record] : records_) {
      for (const Reading& reading : record.readings) visit(record, reading);
    }
  }

  static Stint StintOf(KeyId key, const History& history) {
    Stint stint{.key = key, .first = history.begin()->first, .last = history.rbegin()->first};
    for (size_t timed = 0; timed < kTimedCount; ++timed) {
      double sum = 0;
      int count = 0;
      for (const auto& [time, reading] : history) {
        sum += reading->log_medians[timed].value_or(0);
        count += reading->log_medians[timed].has_value();
      }
      if (count > 0) stint.log_medians[timed] = static_cast<float>(sum / count);
    }
    for (const auto& [time, reading] : history) {
      for (size_t mishap = 0; mishap < kMishapCount; ++mishap) {
        if (reading->mishaps[mishap] && !stint.mishaps[mishap]) stint.mishaps[mishap] = time;
      }
    }
    return stint;
  }

  std::map<Id128, Record> records_;
};

}  // namespace seatrial::store_testing
