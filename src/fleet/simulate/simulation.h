#pragma once

// A made-up fleet whose faults are known. docs/simulate.md describes the model.

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/error.h"
#include "fleet/record.h"
#include "fleet/simulate/devices.h"
#include "fleet/simulate/fault.h"
#include "telemetry/batch.h"

namespace seatrial {

inline constexpr std::string_view kSimulatedModel = "simulated-model";
inline constexpr std::string_view kSimulatedCpu = "cpu:threads=4";
inline constexpr std::string_view kSimulatedGpu = "gpu:precision=fp16";

struct Simulation {
  static constexpr int kMostDays = 365;

  uint64_t seed = 1;
  std::vector<SimulatedDevice> devices = MadeUpDevices(200);
  int64_t installs = 3000;  // More are added where a fault's device has too few.
  int days = 14;
  // Since 1970. Its batches open in its first minute, so that today's are not in the future.
  int64_t last_day = DayOf(WallSeconds());

  // Standard deviations of the logarithm of a time.
  double install_spread = 0.2;
  double daily_spread = 0.05;

  double updating = 0.5;       // The share of installs that take a harmless update.
  double wrong_output = 0.01;  // The chance at each probe where nothing is planted.
  int64_t policy = 0;  // A version that replaces the one before it, from a third of the way.
  std::vector<SimulatedFault> faults;
};

// A fault as it came out.
struct Planted {
  SimulatedFault::Kind kind = SimulatedFault::Kind::kSlow;
  SimulatedFault::By by = SimulatedFault::By::kBuild;
  double size = 0;
  std::string soc;
  std::string device;
  std::string backend;
  std::string from;  // Fingerprints, driver versions or model hashes.
  std::string to;
  int64_t installs = 0;  // That ran the GPU and then updated.
  int64_t affected = 0;  // Those of them that went on to show the fault.

  bool operator==(const Planted&) const = default;
};

// Gives `sink` each install's batches in turn, oldest first, and stops at its first error. Bad
// options are refused before any batch. Returns the faults in the order given. The same options
// give the same batches, and any others give other ids. Memory does not grow with the installs.
Result<std::vector<Planted>> Simulate(const Simulation& simulation,
                                      const std::function<Result<>(const Batch&)>& sink);

}  // namespace seatrial
