#pragma once

// The reading half of Store. Each answers from one snapshot.

#include "fleet/store/sqlite/connection.h"
#include "fleet/store/store.h"

namespace seatrial::sqlite {

Result<std::unordered_map<KeyId, FleetKey>> ReadKeys(Connection& db);
Result<> ReadInstalls(Connection& db, int64_t since_day,
                      const std::function<void(std::span<const Stint>)>& visit);
Result<std::vector<SummaryRow>> ReadSummary(Connection& db, const SummaryQuery& query);
Result<std::vector<Reach>> ReadReach(Connection& db, int64_t since_day);
Result<std::optional<PublishedPolicy>> ReadLatestPolicy(Connection& db);

}  // namespace seatrial::sqlite
