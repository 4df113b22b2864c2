#pragma once

#include <string>

#include "fleet/simulate/simulate_job.h"

namespace seatrial {

std::string SimulationText(const Simulation& simulation, const SimulationResult& result);
// The "seatrial.simulation/1" document; docs/simulate.md describes it.
std::string SimulationJson(const Simulation& simulation, const SimulationResult& result);

}  // namespace seatrial
