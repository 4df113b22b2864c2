#pragma once

#include <atomic>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "fleet/finder/finding.h"
#include "fleet/server/intake.h"
#include "fleet/server/policy_desk.h"

namespace seatrial {

struct ServiceOptions {
  IntakeOptions intake;
  std::vector<PublicKey> trusted_keys;
  std::optional<std::string> token;
};

// The routes of docs/fleet.md, with no socket. Thread-safe.
class FleetService {
 public:
  static constexpr Nanos kUpkeepInterval = 600 * kSecond;

  FleetService(Store& store, const ServiceOptions& options, const Surroundings& surroundings);

  // Before the first request.
  Result<> Prepare();
  // Every kUpkeepInterval.
  void Upkeep();

  HttpResponse Handle(const HttpRequest& request);
  PolicyDesk& policy() { return policy_; }

 private:
  HttpResponse PostBatch(const HttpRequest& request) { return intake_.Post(request); }
  HttpResponse GetPolicy(const HttpRequest& request) { return policy_.Get(request); }
  HttpResponse PutPolicy(const HttpRequest& request) { return policy_.Put(request); }
  HttpResponse GetHealth(const HttpRequest& request);
  HttpResponse GetMetrics(const HttpRequest& request);
  HttpResponse GetSummary(const HttpRequest& request);
  HttpResponse GetFindings(const HttpRequest& request);
  HttpResponse GetDashboard(const HttpRequest& request);

  void ExpireIfDue();
  bool PingSucceedsSoon();
  Result<std::shared_ptr<const Findings>> CurrentFindings();
  HttpResponse Document(Result<std::string> body, std::string_view type);

  Store& store_;
  const std::optional<std::string> token_;
  const Surroundings surroundings_;
  StoreTrouble trouble_;
  Intake intake_;
  PolicyDesk policy_;
  Throttle expiries_;
  Throttle pings_;
  std::atomic<bool> healthy_ = true;
  std::future<Result<>> ping_;  // Valid if one was not waited for to its end. Under `pings_`.
  std::mutex findings_mutex_;
  std::shared_ptr<const Findings> findings_;
  Nanos findings_stale_at_ = 0;
};

}  // namespace seatrial
