#pragma once

#include <string>

#include "job/trial_result.h"

namespace seatrial {

// A trial for the terminal: the decision and its reason, the table, then the detail.
std::string TrialText(const TrialResult& result);

}  // namespace seatrial
