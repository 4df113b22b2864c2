#pragma once

#include <span>

#include "lab/energy/draw.h"

namespace seatrial {

enum class BatteryRecord {
  kPolled,   // A change came between two samples. The charge should be in uAh.
  kHistory,  // A sample is written at each change. The charge should be in mAh.
};

// From the charge counter in `samples`, which are in order and cover a sound request.
Measured<Energy> EnergyOfDischarge(std::span<const PowerSample> samples, BatteryRecord record,
                                   const EnergyRequest& request);

}  // namespace seatrial
