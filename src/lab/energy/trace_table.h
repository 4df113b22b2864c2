#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "lab/energy/energy.h"

namespace seatrial {

struct TracePoint {
  double seconds = 0;
  double watts = 0;  // Of either sign.
  std::optional<double> volts;
};

// The rows that have a reading, in order of time. `request` gives the voltage, and the capacity
// where power is in percent an hour.
Result<std::vector<TracePoint>> ParsePowerTrace(std::string_view csv, const EnergyRequest& request);

}  // namespace seatrial
