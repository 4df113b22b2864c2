#pragma once

// Power that is known finely, as from a meter or RAPL.

#include <span>

#include "lab/energy/draw.h"

namespace seatrial {

// The mean power over a short time.
struct Stretch {
  Period period;
  double watts = 0;
};

// From the stretches of each period, which are in order and may leave gaps.
Measured<Draw> DrawOf(std::span<const Stretch> idle, std::span<const Stretch> load,
                      const EnergyRequest& request);

}  // namespace seatrial
