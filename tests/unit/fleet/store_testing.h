#pragma once

// Records to put into a store, and what comes out of one in a form that compares.

#include <algorithm>
#include <cstring>

#include "fleet/store/store.h"
#include "support/testing.h"

namespace seatrial::store_testing {

inline int64_t DaysAgo(int64_t days) {
  static const int64_t today = DayOf(WallSeconds());
  return today - days;
}

inline int64_t NoonOf(int64_t day) { return day * kSecondsInDay + kSecondsInDay / 2; }

// Neighbouring numbers differ in one byte, at either end.
inline Id128 Id(uint32_t number) {
  Id128 id{};
  const uint32_t half = number / 2;
  std::memcpy(id.data(), &half, sizeof half);
  id.back() = number % 2;
  return id;
}

inline FleetKey KeyOn(const std::string& soc, const std::string& backend = "gpu:precision=fp16") {
  return {.name = "digits",
          .model = "0123456789abcdef0123456789abcdef",
          .variant = 1,
          .runtime = "litert 2.1.0",
          .backend = backend,
          .soc = soc,
          .manufacturer = "Acme",
          .device = "phone-" + soc,
          .api = 34,
          .fingerprint = "acme/phone/phone:14/UP1A/100:user/release-keys",
          .driver = "512.744"};
}

// With `runs` runs, all in one bucket.
inline Reading ReadingOf(const FleetKey& key, uint64_t runs = 10, int bucket = 320) {
  Reading reading{.key = key, .id = IdOf(key), .runs = runs};
  if (runs > 0) {
    reading.latency.AddToBucket(bucket, Reading::kWeight);
    reading.log_medians[0] = static_cast<float>(bucket) / 46;
  }
  return reading;
}

inline Record RecordOf(uint32_t batch, uint32_t install, int64_t day,
                       std::vector<Reading> readings = {ReadingOf(KeyOn("sm8550"))}) {
  return {.batch = Id(batch),
          .install = Id(install),
          .opened = NoonOf(day),
          .readings = std::move(readings)};
}

// `count` batches from as many installs.
inline std::vector<Record> Records(uint32_t first, uint32_t count, int64_t day) {
  std::vector<Record> records;
  for (uint32_t i = first; i < first + count; ++i) records.push_back(RecordOf(i, i, day));
  return records;
}

using Install = std::vector<Stint>;

// Each install's stints by key, and the installs by their first stint's key and time.
inline std::vector<Install> Sorted(std::vector<Install> installs) {
  for (Install& install : installs) std::ranges::sort(install, {}, &Stint::key);
  std::ranges::sort(installs, {}, [](const Install& install) {
    return std::pair(install.at(0).key, install.at(0).first);
  });
  return installs;
}

inline std::vector<Install> Installs(Store& store, int64_t since_day = 0) {
  std::vector<Install> installs;
  Unwrap(store.ScanInstalls(since_day, [&](std::span<const Stint> stints) {
    installs.emplace_back(stints.begin(), stints.end());
  }));
  return Sorted(std::move(installs));
}

inline uint64_t BatchesIn(Store& store) {
  uint64_t batches = 0;
  for (const Reach& reach : Unwrap(store.PolicyReach(0))) batches += reach.batches;
  return batches;
}

}  // namespace seatrial::store_testing
