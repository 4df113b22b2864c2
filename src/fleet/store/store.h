#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "fleet/record.h"

namespace seatrial {

// All that one install has said under one key. Times are its batches' `opened`.
struct Stint {
  KeyId key = 0;
  int64_t first = 0;
  int64_t last = 0;
  // The mean over the batches that had one.
  std::array<std::optional<float>, kTimedCount> log_medians;
  // When each was first reported.
  std::array<std::optional<int64_t>, kMishapCount> mishaps;
};

// A field of FleetKey, or the batch's day. As text, a number is decimal and a bool is "0" or "1".
enum class Dimension : uint8_t { kName, kBackend, kStage, kSoc, kDevice, kApi, kSimulated, kDay };

struct SummaryQuery {
  int64_t since_day = 0;
  // A dimension named here must have one of its values. Never kDay.
  std::map<Dimension, std::vector<std::string>> only;
  std::vector<Dimension> by;
  bool with_latency = false;
  size_t limit = 10'000;  // The groups with the most readings are kept.
};

// Totals over the readings that had runs.
struct SummaryRow {
  std::vector<std::string> values;  // In the order of `by`.
  uint64_t readings = 0;
  uint64_t runs = 0;
  Histogram latency;
};

// How many batches of one day came from devices with one version of the policy.
struct Reach {
  int64_t day = 0;
  int64_t policy = 0;
  bool simulated = false;
  uint64_t batches = 0;

  bool operator==(const Reach&) const = default;
};

struct PublishedPolicy {
  int64_t version = 0;
  std::string text;  // The signed file.
};

// The fleet's database. Thread-safe, and several processes may share one. A store that cannot
// answer in full fails with kUnavailable; it never answers from a part of its data.
class Store {
 public:
  virtual ~Store() = default;

  // On success every record outlives this process and the database's. A record that was appended
  // before, even earlier in the span or by a call that failed, counts once.
  virtual Result<> Append(std::span<const Record> records) = 0;

  // Every key that retention has not removed.
  virtual Result<std::unordered_map<KeyId, FleetKey>> Keys() = 0;
  // Calls `visit` once for each install, with its stints in any order: those under keys without a
  // stage that reach into `since_day` or later. Memory does not grow with the fleet.
  virtual Result<> ScanInstalls(int64_t since_day,
                                const std::function<void(std::span<const Stint>)>& visit) = 0;
  // The most readings first.
  virtual Result<std::vector<SummaryRow>> Summarize(const SummaryQuery& query) = 0;
  // By day and then version; at most the 10,000 with the most batches.
  virtual Result<std::vector<Reach>> PolicyReach(int64_t since_day) = 0;

  // The latest is the one with the highest version.
  virtual Result<> Publish(const PublishedPolicy& policy) = 0;
  virtual Result<std::optional<PublishedPolicy>> LatestPolicy() = 0;

  // Removes what is wholly older than `day`, with the keys that nothing newer uses. Policies stay.
  virtual Result<> ExpireBefore(int64_t day) = 0;
  // Whether an Append could succeed now.
  virtual Result<> Ping() = 0;
};

enum class IfMissing : uint8_t { kCreate, kFail };

// `location` is a SQLite file, or clickhouse://... as docs/clickhouse.md describes. A database of a
// later format, or a file that is something else, is refused and left as it is.
Result<std::unique_ptr<Store>> OpenStore(const std::string& location, IfMissing if_missing);

}  // namespace seatrial
