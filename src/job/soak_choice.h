#pragma once

#include <span>
#include <vector>

#include "job/trial_result.h"

namespace seatrial {

// The trial's baseline, then its choice, then each of the `named` that passed. Where a thread count
// was searched, only the best one counts.
std::vector<Backend> BackendsToSoak(const TrialResult& trial, std::span<const Backend> named);

}  // namespace seatrial
