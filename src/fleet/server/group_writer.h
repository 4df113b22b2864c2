#pragma once

#include <array>
#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

#include "fleet/server/surroundings.h"
#include "fleet/store/store.h"

namespace seatrial {

// Group commit: one thread appends all that arrived during its last append, so that many batches
// share one sync. Thread-safe.
class GroupWriter {
 public:
  // Of those queued or being appended. Each holds a connection's thread, and some must be left to
  // hand out the policy while the store hangs.
  static constexpr size_t kMostBatches = 384;
  static constexpr size_t kMostReadings = 1 << 16;
  // Larger batches than the ordinary leave room for a whole queue of those.
  static constexpr size_t kMostWithLarge = kMostReadings - kMostBatches * Record::kOrdinaryReadings;

  enum class Fate : uint8_t { kStored, kQueueFull, kFailed };

  struct Statistics {
    static constexpr std::array<Nanos, 6> kBounds = {kMillisecond,       5 * kMillisecond,
                                                     25 * kMillisecond,  100 * kMillisecond,
                                                     500 * kMillisecond, 2500 * kMillisecond};
    size_t waiting = 0;
    uint64_t appends = 0;
    Nanos append_time = 0;
    std::array<uint64_t, kBounds.size()> appends_within{};
  };

  GroupWriter(Store& store, StoreTrouble& trouble);
  // No Write may be in progress.
  ~GroupWriter();

  // Waits for the append.
  Fate Write(Record record);
  Statistics statistics() const;

 private:
  struct Group {
    std::vector<Record> records;
    size_t readings = 0;
    std::promise<Fate> promise;
    std::shared_future<Fate> fate = promise.get_future();
  };

  void Work();
  Fate Append(const Group& group);

  Store& store_;
  StoreTrouble& trouble_;
  mutable std::mutex mutex_;
  std::condition_variable wake_;
  Group next_;
  size_t waiting_readings_ = 0;
  Statistics statistics_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace seatrial
