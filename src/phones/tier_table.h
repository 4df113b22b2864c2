#pragma once

#include <span>
#include <string>

#include "job/trial_result.h"

namespace seatrial {

// One model on a lab's phones, a row for each, with a title and footnotes. There must be a result,
// and each must have a `phone`.
std::string TierTable(std::span<const TrialResult* const> results);

}  // namespace seatrial
