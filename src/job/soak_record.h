#pragma once

// What a soak is asked to do, and what it saw. src/lab/soak draws the conclusions.

#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/clock.h"
#include "device/frames.h"
#include "device/power.h"
#include "device/thermal.h"
#include "trial/backend.h"

namespace seatrial {

struct SoakPlan {
  static constexpr Nanos kLongest = 8 * (3600 * kSecond);  // Of the load, and of the idle period.

  Nanos duration = 300 * kSecond;
  std::optional<Nanos> idle;  // Unset for as long as the load, if there is anything to compare.
  std::optional<double> fps;  // Unset for flat out.
  std::string package;        // Of the app whose frames to watch; empty for none.

  static auto Fields(auto& self) {
    return std::tie(self.duration, self.idle, self.fps, self.package);
  }
};

// About a second of the load. It starts where the one before it ends.
struct SoakSlice {
  double end = 0;
  int64_t runs = 0;
  std::vector<Nanos> latencies;  // Of some of the runs, evenly spaced; at least one.

  static auto Fields(auto& self) { return std::tie(self.end, self.runs, self.latencies); }
};

struct SensorSample {
  PowerSample power;  // With the time.
  Thermal thermal;
  CpuSpeed cpu;

  static auto Fields(auto& self) { return std::tie(self.power, self.thermal, self.cpu); }
};

struct SoakPeriod {
  double start = 0;
  double end = 0;
  std::optional<FrameStats> frames;
  std::string frames_problem;  // Why there are none, though a package was named.

  double seconds() const { return end - start; }

  static auto Fields(auto& self) {
    return std::tie(self.start, self.end, self.frames, self.frames_problem);
  }
};

// One backend's soak. Times are in seconds since it began.
struct SoakRecord {
  Backend backend;
  double began = 0;  // In seconds since 1970, by the device's clock.
  // How much further that clock moved than these times did: the device slept, or it was set.
  double clock_gap = 0;
  std::optional<SoakPeriod> idle;
  SoakPeriod load;
  bool stopped_for_heat = false;
  std::vector<SoakSlice> slices;
  std::vector<SensorSample> samples;  // Each period has one just before it and one just after.
  std::string batterystats;           // Only where the battery service has no charge counter.

  static auto Fields(auto& self) {
    return std::tie(self.backend, self.began, self.clock_gap, self.idle, self.load,
                    self.stopped_for_heat, self.slices, self.samples, self.batterystats);
  }
};

// "4:05", or "1:04:05".
std::string FormatClock(double seconds);

}  // namespace seatrial
