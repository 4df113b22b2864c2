#pragma once

// What a battery's numbers mean, found from the numbers themselves.

#include <optional>
#include <string>
#include <vector>

#include "device/power.h"
#include "lab/energy/draw.h"

namespace seatrial {

constexpr double kMicroampHour = 0.001;  // In mAh.
constexpr double kMilliampHour = 1;

inline double Watts(double mah_a_second, double volts) { return mah_a_second * volts * 3.6; }

// Whether a battery could have it.
inline bool IsVoltage(double millivolts) { return millivolts > 2000 && millivolts < 25'000; }

// The mAh in one count: the only unit in which both the power and the charge could be a battery's.
Measured<double> CounterUnit(const Battery& battery, double counts_a_second, double volts);

struct Capacity {
  double mah = 0;
  double doubt = 0;  // Its standard error, as a share.
};

// What the battery says of itself, or else its charge over its level, with a note.
std::optional<Capacity> CapacityOf(const Battery& battery, double counter_unit,
                                   std::vector<std::string>& notes);

// Calibrates a mean current against the counter's. Nothing if it is in uA, negative and agrees.
std::optional<std::string> CurrentNote(double raw_current, double counter_milliamps);

}  // namespace seatrial
