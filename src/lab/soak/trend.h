#pragma once

// How latency moved over a soak.

#include <optional>
#include <string>
#include <vector>

#include "lab/soak/load_curve.h"
#include "stats/estimate.h"

namespace seatrial {

// A rise in latency over the cool start that lasts, or keeps coming back.
struct Throttling {
  double onset = 0;     // In seconds of load.
  double slowdown = 1;  // The latency while it lasted, over the cool one.
  double share = 1;     // Of the load after the onset, for which it lasted.
  // Whether a sensor bears it out. Absent if the device has none that could.
  std::optional<bool> confirmed;
  std::vector<std::string> signs;  // "thermal status went from none to severe".
};

struct SteadyState {
  LoadStretch stretch;
  Estimate latency;  // Of the median, in nanoseconds.
};

struct LatencyTrend {
  // In nanoseconds. Absent, with all else, if the load was too short to judge.
  std::optional<double> cool_latency;
  std::optional<Throttling> throttling;
  std::optional<SteadyState> steady;  // Absent while latency still drifts.
  // The steady state in blocks, or without one the last third of the load.
  std::vector<LoadStretch> blocks;
  double drift = 0;  // Across the blocks, as a share.
};

LatencyTrend FindTrend(const SoakRecord& record);

}  // namespace seatrial
