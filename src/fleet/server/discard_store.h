#pragma once

#include "fleet/store/store.h"

namespace seatrial {

// Acknowledges every batch and keeps none. A benchmark sets it beside a real store, to show what
// the storing costs.
class DiscardStore : public Store {
 public:
  Result<> Append(std::span<const Record>) override { return {}; }
  Result<std::unordered_map<KeyId, FleetKey>> Keys() override { return {}; }
  Result<> ScanInstalls(int64_t, const std::function<void(std::span<const Stint>)>&) override {
    return {};
  }
  Result<std::vector<SummaryRow>> Summarize(const SummaryQuery&) override { return {}; }
  Result<std::vector<Reach>> PolicyReach(int64_t) override { return {}; }
  Result<> Publish(const PublishedPolicy&) override {
    return Fail(ErrorCode::kUnavailable, "discard: cannot keep a policy");
  }
  Result<std::optional<PublishedPolicy>> LatestPolicy() override { return {}; }
  Result<> ExpireBefore(int64_t) override { return {}; }
  Result<> Ping() override { return {}; }
};

}  // namespace seatrial
