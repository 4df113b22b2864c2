#pragma once

// A soak's load, cut into stretches of time.

#include <optional>
#include <span>
#include <vector>

#include "job/soak_record.h"

namespace seatrial {

// Sensors that told nothing in it are absent.
struct LoadStretch {
  double start = 0;  // In seconds of load.
  double end = 0;
  int64_t runs = 0;
  std::vector<double> latencies;  // Sorted; a sample, in nanoseconds.
  std::optional<int> status;      // The worst.
  // Medians.
  std::optional<double> skin_celsius;
  std::optional<double> cpu_celsius;
  std::optional<double> battery_celsius;
  std::optional<double> khz;
  std::optional<double> limit_khz;

  double rate() const { return static_cast<double>(runs) / (end - start); }
  double Latency(double quantile) const;
};

// The samples taken after `start` and up to `end`, on the record's clock.
std::span<const SensorSample> SamplesIn(const SoakRecord& record, double start, double end);

// Slices `first` up to `last`, of which there must be one.
LoadStretch StretchOf(const SoakRecord& record, size_t first, size_t last);

// The load from slice `first` on, in `most` even stretches, or one a slice if that is fewer.
std::vector<LoadStretch> CutLoad(const SoakRecord& record, size_t most, size_t first = 0);

}  // namespace seatrial
