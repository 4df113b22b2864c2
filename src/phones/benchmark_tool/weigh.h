#pragma once

#include "job/trial_result.h"

namespace seatrial {

// Fills in the evidence and the decision from `result.logged`, and adds to the notes and warnings.
// A process counts as one sample, its mean. One failure fails its backend; a run that was only cut
// short is left out.
void WeighLoggedRuns(TrialResult& result);

}  // namespace seatrial
