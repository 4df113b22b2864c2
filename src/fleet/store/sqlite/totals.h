#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "fleet/record.h"

namespace seatrial::sqlite {

// Sums over readings. Each stops at the largest integer that SQLite can hold.
class Totals {
 public:
  void Add(const Reading& reading);
  // `latency` is what PackLatency made, or empty.
  void Add(uint64_t readings, uint64_t runs, ByteView latency);

  uint64_t readings() const { return readings_; }
  uint64_t runs() const { return runs_; }
  Histogram Latency() const;
  // Two LEB128 numbers a bucket: its distance from the one before, modulo 2^32, and its count.
  Bytes PackLatency() const;

 private:
  using Buckets = std::vector<std::pair<int, uint64_t>>;

  // `bucket` belongs at `from` or after it. Returns the place after its own.
  Buckets::iterator Count(Buckets::iterator from, int bucket, uint64_t count);

  uint64_t readings_ = 0;
  uint64_t runs_ = 0;
  Buckets buckets_;  // Sorted. A summary merges millions of these, too many for a std::map.
};

}  // namespace seatrial::sqlite
