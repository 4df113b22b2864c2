#pragma once

#include <functional>
#include <span>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "job/trial_result.h"

namespace seatrial {

// The "seatrial.trial/1" document; docs/formats.md describes it. `extend` may add to it; its
// "runs" are in the order of `results`.
std::string TrialJson(std::span<const TrialResult> results,
                      const std::function<void(nlohmann::ordered_json&)>& extend = nullptr);

}  // namespace seatrial
