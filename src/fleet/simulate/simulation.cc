#include "fleet/simulate/simulation.h"

#include "base/text.h"
#include "fleet/simulate/install.h"
#include "fleet/simulate/population.h"

namespace seatrial {
namespace {

constexpr size_t kMostFaults = 1000;

Result<> Check(const Simulation& simulation) {
  if (simulation.devices.empty() || simulation.devices.size() > kMostDevices) {
    return BadInput("there are {} devices; from 1 to {} can be simulated",
                    simulation.devices.size(), kMostDevices);
  }
  if (simulation.days < 1 || simulation.days > Simulation::kMostDays) {
    return BadInput("from 1 to {} days can be simulated", Simulation::kMostDays);
  }
  if (simulation.faults.size() > kMostFaults) return BadInput("over {} faults", kMostFaults);
  if (!simulation.faults.empty() && simulation.days < 2) {
    return BadInput("a fault needs at least 2 days: one before its update, and one after");
  }
  // A fault waits for enough installs to pass the probe.
  if (simulation.wrong_output > 0.5) return BadInput("over half of the probes would fail");
  return {};
}

// Every option counts, so that two different fleets in one store share no batch and no install.
Random IdsFor(const Simulation& simulation, const Population& population) {
  Random ids =
      Random(simulation.seed)
          .For(Format("{} {} {} {} {} {} {} {}", simulation.installs, simulation.days,
                      simulation.last_day, simulation.install_spread, simulation.daily_spread,
                      simulation.updating, simulation.wrong_output, simulation.policy));
  for (const SimulatedDevice& device : simulation.devices) {
    ids = ids.For(device.soc).For(device.manufacturer).For(device.device);
    ids = ids.For(Format("{} {}", device.api, device.weight.value_or(-1)));
  }
  for (const Planted& fault : population.planted) {
    ids = ids.For(NameOf(fault.kind)).For(NameOf(fault.by)).For(fault.soc);
    ids = ids.For(Format("{} {}", fault.size, fault.installs));
  }
  return ids;
}

}  // namespace

Result<std::vector<Planted>> Simulate(const Simulation& simulation,
                                      const std::function<Result<>(const Batch&)>& sink) {
  SEATRIAL_TRY(Check(simulation));
  SEATRIAL_ASSIGN(Population population, Populate(simulation));
  const Random lives = Random(simulation.seed).For("installs");
  const Random ids = IdsFor(simulation, population);
  for (size_t device = 0; device < population.cohorts.size(); ++device) {
    const SimulatedCohort& cohort = population.cohorts[device];
    Planted* fault = cohort.fault ? &population.planted[*cohort.fault] : nullptr;
    // An install that had failed the probe takes the faulty update too, but does not count. So the
    // failures before an update are as common as anywhere else.
    int64_t wanted = fault != nullptr ? fault->installs : 0;
    for (int64_t i = 0; i < cohort.installs || wanted > 0; ++i) {
      SimulatedInstall install(simulation, population, cohort, wanted > 0 ? fault : nullptr,
                               lives.For(device).For(i), ids.For(device).For(i));
      SEATRIAL_TRY(install.Live(sink));
      if (install.exposed()) --wanted;
      if (fault != nullptr && install.affected()) ++fault->affected;
    }
  }
  return std::move(population.planted);
}

}  // namespace seatrial
