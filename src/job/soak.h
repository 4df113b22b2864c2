#pragma once

#include "job/assignment.h"
#include "trial/reference.h"

namespace seatrial {

// Fails if the plan names an app whose frames cannot be watched.
Result<> CheckApp(const SoakPlan& plan, const System& system);

// Soaks the backends that `assignment.soak` calls for, once the trial in `result` is decided, and
// adds their records. A backend that fails in its soak has that in its evidence.
Result<> Soak(const Assignment& assignment, const Site& site, const TrialSetup& setup,
              const Reference& reference, TrialResult& result);

}  // namespace seatrial
