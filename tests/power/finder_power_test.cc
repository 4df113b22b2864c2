// How often the finder is right, over simulated fleets whose truth is known. Each has 200 SoCs, and
// installs that differ by 20% and vary by 5% from day to day. The batches are digested as the
// server would, and folded here in memory, since a database would only make this slow.

#include <algorithm>
#include <cstdio>
#include <map>

#include <gtest/gtest.h>

#include "fleet/finder/finder.h"
#include "fleet/simulate/simulation.h"

namespace seatrial {
namespace {

constexpr int kFleets = 100;

class Fold {
 public:
  Result<> Add(const Batch& batch) {
    SEATRIAL_ASSIGN(const Record record, Digest(batch));
    for (const Reading& reading : record.readings) {
      if (!reading.key.stage.empty()) continue;
      keys_.try_emplace(reading.id, reading.key);
      Sums& sums = installs_[record.install][reading.id];
      Stint& stint = sums.stint;
      if (stint.key == 0) stint = {reading.id, record.opened};
      stint.last = record.opened;
      for (size_t t = 0; t < kTimedCount; ++t) {
        if (!reading.log_medians[t]) continue;
        const float mean = stint.log_medians[t].value_or(0);
        stint.log_medians[t] = mean + (*reading.log_medians[t] - mean) / ++sums.counts[t];
      }
      for (size_t m = 0; m < kMishapCount; ++m) {
        if (reading.mishaps[m] && !stint.mishaps[m]) stint.mishaps[m] = record.opened;
      }
    }
    return {};
  }

  Findings Find() const {
    CohortBuilder fleet(keys_);
    for (const auto& [install, by_key] : installs_) {
      std::vector<Stint> stints;
      for (const auto& [key, sums] : by_key) stints.push_back(sums.stint);
      fleet.AddInstall(stints);
    }
    return FindRegressions(fleet, {}, {});
  }

 private:
  struct Sums {
    Stint stint;
    std::array<float, kTimedCount> counts{};
  };

  std::unordered_map<KeyId, FleetKey> keys_;
  std::map<Id128, std::map<KeyId, Sums>> installs_;
};

struct Outcome {
  std::vector<Planted> planted;
  Findings found;
};

Outcome RunFleet(int seed, std::vector<SimulatedFault> faults) {
  const Simulation simulation{.seed = static_cast<uint64_t>(seed),
                              .devices = MadeUpDevices(200),
                              .installs = 10'000,
                              .days = 4,
                              .last_day = 20'000,
                              .install_spread = 0.2,
                              .daily_spread = 0.05,
                              .wrong_output = 0.01,
                              .faults = std::move(faults)};
  Fold fold;
  auto planted = Simulate(simulation, [&](const Batch& batch) { return fold.Add(batch); });
  return {std::move(planted).value(), fold.Find()};
}

const Finding* FindingOf(const Findings& found, const Planted& planted, Measure measure) {
  const auto finding = std::ranges::find_if(found.findings, [&](const Finding& one) {
    return one.measure == measure && one.soc == planted.soc && one.backend == planted.backend &&
           std::ranges::count(one.to, planted.to) == 1;
  });
  return finding != found.findings.end() ? &*finding : nullptr;
}

TEST(FinderPower, FindsASlowdownAndARiseInWrongOutputs) {
  int slow = 0;
  int covered = 0;
  int wrong = 0;
  int blamed_for_all = 0;
  for (int seed = 1; seed <= kFleets; ++seed) {
    const auto [planted, found] = RunFleet(seed, {{SimulatedFault::Kind::kSlow, 0.15, 50},
                                                  {SimulatedFault::Kind::kWrongOutput, 0.2, 100},
                                                  {SimulatedFault::Kind::kAllSlow, 0.15, 50}});
    if (const Finding* finding = FindingOf(found, planted[0], Measure::kLatency)) {
      ++slow;
      covered +=
          finding->shift.interval.low <= 0.15 && finding->shift.interval.high >= 0.15 ? 1 : 0;
    }
    wrong += FindingOf(found, planted[1], Measure::kWrongOutputs) != nullptr ? 1 : 0;
    blamed_for_all += std::ranges::count(found.findings, planted[2].soc, &Finding::soc) > 0 ? 1 : 0;
  }
  std::printf(
      "slowdown found %d, within its interval %d; wrong outputs found %d; GPU blamed for a slow "
      "device %d\n",
      slow, covered, wrong, blamed_for_all);
  EXPECT_GE(slow, 95);
  EXPECT_GE(covered, 88);
  EXPECT_GE(wrong, 95);
  EXPECT_LE(blamed_for_all, 5);
}

TEST(FinderPower, HealthyFleetsWithALiarRaiseFewAlarms) {
  int alarmed = 0;
  size_t comparisons = 0;
  for (int seed = kFleets + 1; seed <= 2 * kFleets; ++seed) {
    const Findings found = RunFleet(seed, {{SimulatedFault::Kind::kLiar}}).found;
    alarmed += found.findings.empty() && found.notices.empty() ? 0 : 1;
    comparisons += found.comparisons;
  }
  std::printf("fleets with any alarm %d; comparisons in each %zu\n", alarmed,
              comparisons / kFleets);
  EXPECT_LE(alarmed, 5);
  EXPECT_GE(comparisons / kFleets, 1000);
}

}  // namespace
}  // namespace seatrial
