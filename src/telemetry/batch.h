#pragma once

// All that ever leaves a device. docs/formats.md describes the JSON.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stats/histogram.h"

namespace seatrial {

// Empty or 0 where the device does not tell.
struct Origin {
  std::string soc;
  std::string manufacturer;
  std::string device;
  int api = 0;
  std::string fingerprint;
  std::string driver;
  std::string seatrial;
  int64_t policy = 0;      // The version in force.
  bool simulated = false;  // Made up by `fleet simulate`.

  bool operator==(const Origin&) const = default;
};

// What one model did on one backend.
struct TelemetryRow {
  std::string model;  // Its content's hash.
  std::string name;   // The app's, if it gave one.
  std::string runtime;
  std::string backend;  // With no path.
  std::map<std::string, uint64_t> counts;
  std::map<std::string, Histogram> timings_us;
  int variant = 0;  // Its place among those given to OpenBest.
};

struct Batch {
  static constexpr size_t kMostRows = 256;
  static constexpr size_t kMostSeries = 1024;  // Over all the rows.

  std::string id;       // Random, so that a server can count a retried batch once.
  std::string install;  // Random, and replaced every 30 days.
  int64_t opened = 0;   // Seconds since 1970.
  Origin origin;
  std::vector<TelemetryRow> rows;
};

// Adds `row` to the one in `rows` for the same model and backend, or appends it.
void MergeRow(std::vector<TelemetryRow>& rows, const TelemetryRow& row);

std::string EncodeBatch(const Batch& batch);
// Nothing for another format, or if a field has the wrong type or a number that it cannot hold.
std::optional<Batch> DecodeBatch(std::string_view json);

}  // namespace seatrial
