#pragma once

#include <string_view>
#include <vector>

#include "base/error.h"
#include "device/power.h"

namespace seatrial {

// In seconds from its start.
struct BatteryHistory {
  // The battery's whole state after each record that tells of it. Charge is in mAh.
  std::vector<PowerSample> samples;
  // Where it restarted, was reset, lost records or had its clock put back.
  std::vector<double> breaks;
  double end = 0;
};

bool IsBatterystats(std::string_view text);

// The output of `dumpsys batterystats`, plain or with -c, alone or within a bug report.
Result<BatteryHistory> ParseBatterystats(std::string_view dump);

}  // namespace seatrial
