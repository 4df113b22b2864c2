#pragma once

#include <array>
#include <atomic>
#include <string>

#include "fleet/server/group_writer.h"
#include "fleet/server/quotas.h"

namespace seatrial {

struct IntakeOptions {
  QuotaLimits quotas;
  std::string source_header;  // In lower case; empty to go by the peer.
  int64_t retention_days = 60;
};

// Takes batches from anyone, cheapest check first. Thread-safe.
class Intake {
 public:
  Intake(Store& store, IntakeOptions options, Surroundings surroundings, StoreTrouble& trouble);

  HttpResponse Post(const HttpRequest& request);

  // Removes from the store what Post has stopped accepting.
  Result<> Expire();
  // Learns of the keys that other servers have added, and that retention has removed.
  Result<> ReloadKeys();
  // In Prometheus' text format.
  std::string Metrics() const;

 private:
  // From kSourceRate on, in the order of Quota.
  enum class Outcome : uint8_t {
    kStored,
    kMalformed,
    kTooLarge,
    kUnknownEncoding,
    kInvalid,
    kMistimed,
    kQueueFull,
    kFailed,
    kSourceRate,
  };
  static constexpr size_t kOutcomes = 12;

  tl::expected<Record, HttpResponse> Read(const HttpRequest& request);
  HttpResponse Counting(Outcome outcome, HttpResponse response);
  HttpResponse Refuse(const Overdraft& overdraft);

  Store& store_;
  const IntakeOptions options_;
  const Surroundings surroundings_;
  Quotas quotas_;
  GroupWriter writer_;
  std::array<std::atomic<uint64_t>, kOutcomes> counts_{};
};

}  // namespace seatrial
