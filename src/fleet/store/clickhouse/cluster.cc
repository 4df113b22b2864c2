#include "fleet/store/clickhouse/cluster.h"

#include "fleet/store/clickhouse/schema.h"

namespace seatrial::clickhouse {
namespace {

// Whatever went wrong, it was not the caller's records, which must be sent again.
Result<> AsUnavailable(Result<> result) {
  if (!result) result.error().code = ErrorCode::kUnavailable;
  return result;
}

}  // namespace

Cluster::Cluster(Address address, const std::string& password, IfMissing if_missing)
    : address_(std::move(address)), if_missing_(if_missing) {
  for (const std::string& name : address_.hosts) members_.emplace_back(address_, name, password);
}

Result<> Cluster::Open() {
  Result<> last;
  bool usable = false;
  for (Member& member : members_) {
    last = PrepareOnce(member);
    if (!last && last.error().code == ErrorCode::kBadInput) return last;
    usable |= last.has_value();
  }
  return usable ? Result<>() : AsUnavailable(last);
}

Result<> Cluster::OnAny(const Action& action) {
  const Result<Member*> live = FindLive();
  if (!live) return AsUnavailable(Failure(live.error()));
  Result<> result = action((*live)->host);
  // The cause may be a shard that has come back without tables. If so, the next call succeeds.
  if (!result) {
    for (Member& member : members_) std::ignore = PrepareOnce(member);
  }
  return AsUnavailable(std::move(result));
}

Result<> Cluster::OnEvery(const Action& action) {
  Result<> all;
  for (Member& member : members_) {
    Result<> result = PrepareOnce(member);
    if (result) result = action(member.host);
    if (all) all = std::move(result);
  }
  return AsUnavailable(std::move(all));
}

Result<> Cluster::PrepareOnce(Member& member) {
  if (member.prepared) return {};
  SEATRIAL_TRY(Prepare(member.host, address_, if_missing_));
  member.prepared = true;
  return {};
}

// Asking first keeps a dead host from costing an aggregation's timeout, and means that an action
// which has handed out rows is never repeated.
Result<Cluster::Member*> Cluster::FindLive() {
  const size_t first = favourite_;
  Result<> result;
  for (size_t step = 0; step < members_.size(); ++step) {
    const size_t index = (first + step) % members_.size();
    Member& member = members_[index];
    result = member.prepared ? member.host.Ping() : PrepareOnce(member);
    if (result) {
      favourite_ = index;
      return &member;
    }
  }
  return Failure(result.error());
}

}  // namespace seatrial::clickhouse
