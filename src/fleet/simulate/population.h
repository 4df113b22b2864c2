#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fleet/simulate/random.h"
#include "fleet/simulate/simulation.h"

namespace seatrial {

// One device's installs, and what they have in common. Times are logarithms of microseconds.
struct SimulatedCohort {
  Origin origin;   // At the start.
  Origin updated;  // After its OS update, or its fault's driver update.
  int release_day = 1;
  int64_t installs = 0;
  double cpu = 0;
  double gpu = 0;
  double cpu_start = 0;
  double gpu_start = 0;
  std::optional<size_t> fault;  // In Population::planted.
};

struct Population {
  std::vector<SimulatedCohort> cohorts;  // One for each device, in their order.
  std::vector<Planted> planted;          // Nothing is affected yet.
  std::string model;
  std::string new_model;  // Empty unless a fault comes by a model; then it goes to every device.
};

// Bad input if the faults cannot be placed.
Result<Population> Populate(const Simulation& simulation);

}  // namespace seatrial
