#pragma once

// The aggregations, each beside the code that reads its rows. `readings` and `keys` name tables,
// and the last argument must outlive the query.

#include <string>
#include <string_view>

#include "fleet/store/clickhouse/row_binary.h"
#include "fleet/store/store.h"

namespace seatrial::clickhouse {

struct Query {
  std::string sql;  // What follows the word SELECT.
  RowHandler handler;
};

Query KeysQuery(std::string_view keys, std::unordered_map<KeyId, FleetKey>& found);
// An install's stints come one after another.
Query StintsQuery(std::string_view readings, int64_t since_day,
                  const std::function<void(const Id128& install, const Stint&)>& visit);
Query TotalsQuery(std::string_view readings, const SummaryQuery& query,
                  std::vector<SummaryRow>& found);
// The most batches first.
Query ReachQuery(std::string_view readings, int64_t since_day, std::vector<Reach>& found);

}  // namespace seatrial::clickhouse
