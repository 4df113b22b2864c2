#pragma once

// What the fleet keeps of a batch.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "telemetry/batch.h"

namespace seatrial {

inline constexpr int64_t kSecondsInDay = int64_t{24} * 3600;
// Days since 1970, in UTC.
inline int64_t DayOf(int64_t seconds) { return seconds / kSecondsInDay; }

// All that the fleet tells apart. Anyone can post these texts, so they are never trusted. Each is
// valid UTF-8 without control characters, and empty or 0 where the device did not tell.
struct FleetKey {
  std::string name;   // The app's for the model, or else the first 12 digits of its hash.
  std::string model;  // Its hash.
  int variant = 0;
  std::string runtime;
  std::string backend;
  std::string stage;  // Empty for inference; else "cold_start" or one of the app's.
  std::string soc;
  std::string manufacturer;
  std::string device;
  int api = 0;
  std::string fingerprint;
  std::string driver;
  bool simulated = false;

  bool operator==(const FleetKey&) const = default;
};

// 63 bits of a cryptographic hash of every field, so that servers agree without talking.
using KeyId = int64_t;
KeyId IdOf(const FleetKey& key);

// In the order of the telemetry series "inference", "cold_start", "control", "probe_inference".
enum class Timed : uint8_t { kLatency, kColdStart, kControl, kProbe };
inline constexpr size_t kTimedCount = 4;

// From the counts "init_failed" or "not_delegated", "run_failed", "wrong_output", "crash", "hang",
// "leak".
enum class Mishap : uint8_t { kInitFailure, kRunFailure, kWrongOutput, kCrash, kHang, kLeak };
inline constexpr size_t kMishapCount = 6;

// What one batch says under one key. Under a stage's key, only `runs` and `latency` are set.
struct Reading {
  // The total of `latency`'s counts, so that every batch weighs the same however many runs it has.
  static constexpr uint64_t kWeight = 1000;

  FleetKey key;
  KeyId id = 0;
  // The natural logarithm of the batch's median in microseconds, interpolated within its bucket.
  std::array<std::optional<float>, kTimedCount> log_medians;
  std::array<bool, kMishapCount> mishaps{};
  uint64_t runs = 0;  // 0 where the backend was only probed or used as a control.
  Histogram latency;  // In microseconds; empty if `runs` is 0.
};

using Id128 = std::array<unsigned char, 16>;

struct Record {
  // A server weighs a batch that has more by its readings.
  static constexpr size_t kOrdinaryReadings = 16;

  Id128 batch{};
  Id128 install{};
  int64_t opened = 0;  // Seconds since 1970, by the device's clock.
  int64_t policy = 0;  // The version in force; 0 for none.
  bool simulated = false;
  std::vector<Reading> readings;  // At least one, and no two with one key.
};

// Bad input, with the cause, for a batch that the library could not have made. A row that has
// nothing to keep gives a reading with nothing set.
Result<Record> Digest(const Batch& batch);

}  // namespace seatrial
