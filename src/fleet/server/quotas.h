#pragma once

#include <array>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/clock.h"
#include "fleet/record.h"
#include "http/message.h"

namespace seatrial {

// Each from 1 to kMost.
struct QuotaLimits {
  static constexpr int64_t kMost = 1'000'000'000;

  int64_t source_rate = 200;     // Batches a second; a minute's worth may come at once.
  int64_t source_keys = 10'000;  // New keys an hour; an hour's worth may come at once.
  int64_t rate = 50'000;         // Batches a second from all; a second's worth may come at once.
  int64_t max_keys = 1'000'000;
};

// Bytes that tell who sent a request: the last item of `header` if it has one, and else the peer.
// An IPv6 address stands for its /64, since one subscriber has all of that.
std::string SourceOf(const HttpRequest& request, const std::string& header);

enum class Quota : uint8_t { kSourceRate, kRate, kSourceKeys, kMaxKeys };

struct Overdraft {
  Quota quota = Quota::kSourceRate;
  Nanos wait = 0;
};

// What each source and the whole fleet may still send. A quota that refuses is not used up.
// Thread-safe.
//
// A source is only a place in a table of fixed size, found by a hash with a random key. So there is
// nothing to evict, and nobody can choose whose place to share.
class Quotas {
 public:
  using Place = size_t;
  // Keys that are set aside for one batch while it is being stored.
  struct Claim {
    Place place = 0;
    std::vector<KeyId> keys;
    int64_t charged = 0;
  };

  explicit Quotas(const QuotaLimits& limits);

  Place PlaceOf(std::string_view source) const;
  std::optional<Overdraft> AdmitBatch(Place place, Nanos now);
  // An admitted batch has paid for Record::kOrdinaryReadings. This charges for the rest, once they
  // are known, and may leave the source in debt.
  void ChargeReadings(Place place, const Record& record, Nanos now);
  // Every claim must be settled. One that is larger than a source's whole quota is granted when
  // that is untouched, and leaves a debt.
  tl::expected<Claim, Overdraft> ClaimKeys(Place place, const Record& record, Nanos now);
  // A failed append may have stored the keys, so they count as known until the next reload.
  void Settle(const Claim& claim, bool reached_store);

  // Replaces the known keys with those from `load` and those stored while it ran. One at a time.
  Result<> ReloadKeys(const std::function<Result<std::unordered_set<KeyId>>()>& load);
  size_t keys() const;
  const QuotaLimits& limits() const { return limits_; }

 private:
  // A token bucket, whose whole state is the time at which it will be full again.
  struct Pace {
    Nanos each = 0;
    int64_t burst = 0;

    // Positive if `count` tokens are not there yet.
    Nanos Wait(Nanos full_at, int64_t count, Nanos now) const;
    void Take(Nanos& full_at, int64_t count, Nanos now) const;
  };
  struct Source {
    Nanos batches = 0;
    Nanos keys = 0;
  };

  const QuotaLimits limits_;
  const Pace source_batches_;
  const Pace source_keys_;
  const Pace all_batches_;
  std::array<unsigned char, 16> hash_key_{};
  mutable std::mutex mutex_;
  std::vector<Source> sources_;
  Nanos batches_ = 0;
  std::unordered_set<KeyId> known_;
  std::unordered_map<KeyId, int> claimed_;  // By how many batches. None is in `known_`.
  std::optional<std::vector<KeyId>> stored_during_reload_;
};

}  // namespace seatrial
