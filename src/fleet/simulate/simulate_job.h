#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancel.h"
#include "fleet/simulate/simulation.h"

namespace seatrial {

// Where the batches go.
struct Destination {
  enum class Kind : uint8_t { kStore, kServer, kFile };

  Kind kind = Kind::kFile;
  std::string location;
};

struct SimulationResult {
  uint64_t installs = 0;
  uint64_t batches = 0;
  std::vector<Planted> planted;
};

// Delivers every batch in the real format. Bad options leave the destination untouched.
Result<SimulationResult> RunSimulateJob(const Simulation& simulation,
                                        const Destination& destination,
                                        const Cancellation& cancellation,
                                        const std::function<void(std::string_view)>& say);

}  // namespace seatrial
