#pragma once

#include <string>

#include "lab/soak/soak_report.h"

namespace seatrial {

// The decision, then each soaked backend's curve and findings.
std::string SoakText(const TrialResult& result, const SoakReport& report);

}  // namespace seatrial
