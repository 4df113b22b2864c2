#pragma once

// From a trial with its soaks to a decision. Pure.

#include <optional>
#include <string>
#include <vector>

#include "job/trial_result.h"
#include "lab/soak/limits.h"

namespace seatrial {

struct SoakedBackend {
  size_t record = 0;                     // Its place in the result's soaks.
  size_t evidence = 0;                   // And in its evidence.
  std::optional<SoakFindings> findings;  // Absent if it failed before its first slice.
  // The thermal status was critical before its load, which therefore says nothing of it.
  bool found_device_hot = false;
  // Only a backend that is still passed has these.
  std::vector<LimitCheck> checks;
  std::optional<FrameBudget> budget;
};

struct SoakReport {
  SoakPlan plan;
  SoakLimits limits;
  std::vector<SoakedBackend> backends;
  // The rate at which every backend's battery drain is held to the limit: the plan's, or flat out
  // the baseline's, so that none is charged for doing more work.
  std::optional<double> common_fps;
  // False if a backend that is not ruled out could not be judged, or shown to be within each limit.
  bool conclusive = true;
};

// Puts the soak's decision in place of the trial's, and adds to the warnings.
SoakReport JudgeSoaks(TrialResult& result, const SoakPlan& plan, const SoakLimits& limits,
                      const EnergyOptions& options);

}  // namespace seatrial
