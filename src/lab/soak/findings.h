#pragma once

// What one backend's soak shows, before any limit is applied.

#include <optional>
#include <string>
#include <vector>

#include "lab/energy/energy.h"
#include "lab/soak/trend.h"

namespace seatrial {

// What only the host knows of the energy.
struct EnergyOptions {
  std::optional<double> capacity_mah;
  std::optional<Result<std::string>> power_trace;  // A meter's CSV, or why it cannot be read.
};

struct SoakHeat {
  std::optional<int> status_before;
  std::optional<int> worst_status;
  bool has_gaps = false;       // The status is missing from over a tenth of the samples.
  bool still_warming = false;  // The skin, or else the battery, over the last third of the load.
};

struct SoakFindings {
  LoadStretch whole;
  LatencyTrend trend;
  SoakHeat heat;
  std::optional<bool> held_fps;  // Over the whole load, and over its last third.
  // On the record's clock. Absent without an idle period.
  std::optional<EnergyRequest> request;
  std::vector<EnergyReading> energy;
  bool trace_is_bad = false;

  // The battery figure with the narrowest interval, or null.
  const Energy::Battery* battery() const;
};

// `request` in seconds since 1970, as a meter's trace has them.
EnergyRequest OnWallClock(EnergyRequest request, const SoakRecord& record);

// The record must have a slice.
SoakFindings ExamineSoak(const SoakRecord& record, const SoakPlan& plan,
                         const EnergyOptions& options);

// The share of frames that were janky, with Wilson's interval. There must be a frame.
Ratio JankOf(const FrameStats& frames);

}  // namespace seatrial
