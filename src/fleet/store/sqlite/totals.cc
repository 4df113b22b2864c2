#include "fleet/store/sqlite/totals.h"

#include <algorithm>
#include <limits>

namespace seatrial::sqlite {
namespace {

void AddTo(uint64_t& sum, uint64_t value) {
  constexpr uint64_t kMost = std::numeric_limits<int64_t>::max();
  sum += std::min(value, kMost - sum);
}

void PutNumber(Bytes& bytes, uint64_t value) {
  for (; value >= 0x80; value >>= 7) bytes.push_back(static_cast<std::byte>(value | 0x80));
  bytes.push_back(static_cast<std::byte>(value));
}

uint64_t TakeNumber(ByteView& bytes) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = std::to_integer<uint64_t>(bytes.front());
    bytes = bytes.subspan(1);
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) break;
  }
  return value;
}

}  // namespace

void Totals::Add(const Reading& reading) {
  AddTo(readings_, 1);
  AddTo(runs_, reading.runs);
  auto next = buckets_.begin();
  for (const auto& [bucket, count] : reading.latency.buckets()) next = Count(next, bucket, count);
}

void Totals::Add(uint64_t readings, uint64_t runs, ByteView latency) {
  AddTo(readings_, readings);
  AddTo(runs_, runs);
  auto next = buckets_.begin();
  for (uint32_t bucket = 0; !latency.empty();) {
    bucket += static_cast<uint32_t>(TakeNumber(latency));
    next = Count(next, static_cast<int>(bucket), TakeNumber(latency));
  }
}

Totals::Buckets::iterator Totals::Count(Buckets::iterator from, int bucket, uint64_t count) {
  while (from != buckets_.end() && from->first < bucket) ++from;
  if (from == buckets_.end() || from->first != bucket) from = buckets_.insert(from, {bucket, 0});
  AddTo(from->second, count);
  return from + 1;
}

Histogram Totals::Latency() const {
  Histogram histogram;
  for (const auto& [bucket, count] : buckets_) histogram.AddToBucket(bucket, count);
  return histogram;
}

Bytes Totals::PackLatency() const {
  Bytes bytes;
  bytes.reserve(buckets_.size() * 4);
  uint32_t previous = 0;
  for (const auto& [bucket, count] : buckets_) {
    const auto place = static_cast<uint32_t>(bucket);
    PutNumber(bytes, place - std::exchange(previous, place));
    PutNumber(bytes, count);
  }
  return bytes;
}

}  // namespace seatrial::sqlite
