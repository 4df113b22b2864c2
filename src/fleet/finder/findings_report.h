#pragma once

#include <string>

#include "fleet/finder/finding.h"

namespace seatrial {

std::string FindingsText(const Findings& findings);
// seatrial.regressions/1.
std::string FindingsJson(const Findings& findings);

}  // namespace seatrial
