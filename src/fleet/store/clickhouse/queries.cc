#include "fleet/store/clickhouse/queries.h"

#include <algorithm>

#include "base/text.h"
#include "fleet/store/clickhouse/host.h"

// FINAL drops a retried batch's rows whether or not their parts have merged yet.

namespace seatrial::clickhouse {
namespace {

// In the order of Dimension.
constexpr auto kDimensions =
    std::to_array<std::string_view>({"name", "backend", "stage", "soc", "device", "toString(api)",
                                     "toString(simulated)", "toString(day)"});

std::string_view TextOf(Dimension dimension) { return kDimensions[static_cast<size_t>(dimension)]; }

std::string Conditions(const SummaryQuery& query) {
  std::string sql = Format("day >= {} AND runs > 0", query.since_day);
  for (const auto& [dimension, values] : query.only) {
    std::vector<std::string> literals(values.size());
    std::ranges::transform(values, literals.begin(), Quote);
    sql += values.empty() ? " AND 0"
                          : Format(" AND {} IN ({})", TextOf(dimension), Join(literals, ", "));
  }
  return sql;
}

}  // namespace

Query KeysQuery(std::string_view keys, std::unordered_map<KeyId, FleetKey>& found) {
  return {Format("key_id, any(name), any(model), any(variant), any(runtime), any(backend), "
                 "any(stage), any(soc), any(manufacturer), any(device), any(api), "
                 "any(fingerprint), any(driver), any(simulated) FROM {} GROUP BY key_id",
                 keys),
          [&found](RowReader& row) {
            KeyId id = 0;
            FleetKey key;
            if (!row.Read(id, key.name, key.model, key.variant, key.runtime, key.backend, key.stage,
                          key.soc, key.manufacturer, key.device, key.api, key.fingerprint,
                          key.driver, key.simulated)) {
              return false;
            }
            found.emplace(id, std::move(key));
            return true;
          }};
}

// Shards aggregate, and the host that was asked merges. It could pass their rows straight on, but
// an install is on two shards for a while after one is added.
Query StintsQuery(std::string_view readings, int64_t since_day,
                  const std::function<void(const Id128& install, const Stint&)>& visit) {
  std::string columns = "install, key_id, min(opened), max(opened)";
  for (const char* timed : {"log_latency", "log_cold_start", "log_control", "log_probe"})
    columns += Format(", toFloat32(avg({}))", timed);
  for (const char* mishap :
       {"init_failure", "run_failure", "wrong_output", "crash", "hang", "leak"})
    columns += Format(", min(if({}, opened, NULL))", mishap);
  return {Format("{} FROM {} FINAL WHERE stage = '' GROUP BY install, key_id "
                 "HAVING max(day) >= {} ORDER BY install",
                 columns, readings, since_day),
          [&visit](RowReader& row) {
            Id128 install{};
            Stint stint;
            if (!row.Read(install, stint.key, stint.first, stint.last, stint.log_medians,
                          stint.mishaps)) {
              return false;
            }
            visit(install, stint);
            return true;
          }};
}

Query TotalsQuery(std::string_view readings, const SummaryQuery& query,
                  std::vector<SummaryRow>& found) {
  std::string groups;
  for (const Dimension dimension : query.by) groups += Format(", {}", TextOf(dimension));
  // 18.16 sums a map in the type of its values.
  const std::string_view latency =
      query.with_latency ? ", sumMap(buckets, CAST(weights AS Array(UInt64)))" : "";
  return {Format("count(), sum(runs){0}{1} FROM {2} FINAL WHERE {3} {4} "
                 "ORDER BY count() DESC{0} LIMIT {5}",
                 groups, latency, readings, Conditions(query),
                 groups.empty() ? "" : "GROUP BY" + groups.substr(1),
                 std::min<size_t>(query.limit, INT64_MAX)),
          [&found, width = query.by.size(), with_latency = query.with_latency](RowReader& row) {
            SummaryRow totals{.values = std::vector<std::string>(width)};
            std::vector<int16_t> buckets;
            std::vector<uint64_t> weights;
            if (!row.Read(totals.readings, totals.runs)) return false;
            for (std::string& value : totals.values) {
              if (!row.Read(value)) return false;
            }
            if (with_latency && !row.Read(buckets, weights)) return false;
            if (buckets.size() != weights.size()) return false;
            for (size_t i = 0; i < buckets.size(); ++i)
              totals.latency.AddToBucket(buckets[i], weights[i]);
            // With no groups, a total of nothing is still a row.
            if (totals.readings > 0) found.push_back(std::move(totals));
            return true;
          }};
}

Query ReachQuery(std::string_view readings, int64_t since_day, std::vector<Reach>& found) {
  return {Format("toInt64(day), policy, batch_simulated, count() FROM {} FINAL "
                 "WHERE day >= {} AND leads_batch GROUP BY day, policy, batch_simulated "
                 "ORDER BY count() DESC, day, policy, batch_simulated LIMIT 10000",
                 readings, since_day),
          EachRow<int64_t, int64_t, bool, uint64_t>(
              [&found](auto... columns) { found.push_back({columns...}); })};
}

}  // namespace seatrial::clickhouse
