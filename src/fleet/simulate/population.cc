#include "fleet/simulate/population.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "base/hash.h"
#include "base/text.h"

namespace seatrial {
namespace {

constexpr double kShareOfSocsOnCpu = 0.2;
constexpr double kShareOfUpdatesWithApi = 0.25;
constexpr double kShareOfUpdatesWithDriver = 0.3;
constexpr double kLargestSlowdown = 1000;
constexpr std::string_view kOldDriver = "sim-1.0";
constexpr std::string_view kNewDriver = "sim-2.0";

// Devices with one SoC get the same stream, and so the same speeds.
void DrawSpeeds(SimulatedCohort& cohort, Random random, bool must_use_gpu) {
  cohort.cpu = std::log(20'000) + random.Normal(0.6);
  const bool gains = !random.Chance(kShareOfSocsOnCpu) || must_use_gpu;
  cohort.gpu = cohort.cpu - std::log(gains ? random.Uniform(1.5, 4) : random.Uniform(0.5, 0.9));
  cohort.cpu_start = cohort.cpu + std::log(random.Uniform(3, 6));
  cohort.gpu_start = cohort.cpu + std::log(random.Uniform(15, 40));
}

SimulatedCohort DrawCohort(const Simulation& simulation, size_t index, Random random) {
  const SimulatedDevice& device = simulation.devices[index];
  const auto fingerprint = [index](int api, int build) {
    return Format("simulated/device-{}:{}/SIM.{}", index + 1, api, build);
  };
  const int api = device.api > 0 ? device.api : random.Between(29, 35);
  SimulatedCohort cohort;
  cohort.origin = {.soc = device.soc,
                   .manufacturer = device.manufacturer,
                   .device = device.device,
                   .api = api,
                   .fingerprint = fingerprint(api, 1),
                   .driver = std::string(kOldDriver),
                   .seatrial = SEATRIAL_VERSION,
                   .simulated = true};
  cohort.updated = cohort.origin;
  if (random.Chance(kShareOfUpdatesWithApi)) ++cohort.updated.api;
  if (random.Chance(kShareOfUpdatesWithDriver)) cohort.updated.driver = kNewDriver;
  cohort.updated.fingerprint = fingerprint(cohort.updated.api, 2);
  cohort.release_day = random.Between(1, std::max(simulation.days / 2, 1));
  return cohort;
}

Result<> ShareInstalls(const Simulation& simulation, Random random,
                       std::vector<SimulatedCohort>& cohorts) {
  std::vector<double> weights(cohorts.size());
  for (size_t i = 0; i < weights.size(); ++i) {
    weights[i] = 1 / static_cast<double>(i + 1);
    std::swap(weights[i], weights[random.Between(0, static_cast<int>(i))]);
  }
  for (size_t i = 0; i < weights.size(); ++i) {
    weights[i] = simulation.devices[i].weight.value_or(weights[i]);
  }
  std::partial_sum(weights.begin(), weights.end(), weights.begin());
  if (!(weights.back() > 0)) return BadInput("every device's weight is 0");
  // Rounding the running total makes the parts add up.
  int64_t given = 0;
  for (size_t i = 0; i < weights.size(); ++i) {
    const double share = weights[i] / weights.back();
    cohorts[i].installs = std::llround(share * static_cast<double>(simulation.installs)) - given;
    given += cohorts[i].installs;
  }
  return {};
}

// Each fault's SoC, named or drawn.
Result<std::vector<std::string>> ChooseSocs(const Simulation& simulation, Random random) {
  std::set<std::string_view> known;
  for (const SimulatedDevice& device : simulation.devices) known.insert(device.soc);
  std::vector<std::string_view> free(known.begin(), known.end());
  for (const SimulatedFault& fault : simulation.faults) std::erase(free, fault.soc);
  std::vector<std::string> socs;
  for (const SimulatedFault& fault : simulation.faults) {
    if (!fault.soc.empty()) {
      if (!known.contains(fault.soc)) {
        return BadInput("no device has the SoC '{}'; one has '{}'", fault.soc, *known.rbegin());
      }
      socs.push_back(fault.soc);
      continue;
    }
    if (free.empty()) return BadInput("there are more faults than SoCs");
    const auto drawn = free.begin() + random.Between(0, static_cast<int>(free.size()) - 1);
    socs.emplace_back(*drawn);
    free.erase(drawn);
  }
  return socs;
}

// On the SoC's most popular device that has no fault yet.
Result<> Plant(const SimulatedFault& fault, const std::string& soc, Population& population) {
  const bool failure = IsFailure(fault.kind);
  const double usual_slowdown = fault.kind == SimulatedFault::Kind::kLiar ? 100 : 0.15;
  const double size = fault.size.value_or(failure ? 0.2 : usual_slowdown);
  const double largest = failure ? 1 : kLargestSlowdown;
  if (size <= 0 || size > largest) {
    return BadInput("the size of {} must be above 0 and at most {}%", NameOf(fault.kind),
                    100 * largest);
  }
  SimulatedCohort* cohort = nullptr;
  for (SimulatedCohort& other : population.cohorts) {
    if (other.origin.soc != soc || other.fault) continue;
    if (cohort == nullptr || other.installs > cohort->installs) cohort = &other;
  }
  if (cohort == nullptr) return BadInput("there are more faults on '{}' than devices", soc);

  cohort->fault = population.planted.size();
  Planted planted{.kind = fault.kind,
                  .by = fault.by,
                  .size = size,
                  .soc = soc,
                  .device = cohort->origin.device,
                  .backend = std::string(kSimulatedGpu),
                  .from = cohort->origin.fingerprint,
                  .to = cohort->updated.fingerprint,
                  .installs = fault.installs.value_or(failure ? 100 : 50)};
  if (fault.by == SimulatedFault::By::kDriver) {
    cohort->updated = cohort->origin;
    planted.from = kOldDriver;
    planted.to = cohort->updated.driver = kNewDriver;
  } else if (fault.by == SimulatedFault::By::kModel) {
    planted.from = population.model;
    planted.to = population.new_model = ContentHash(AsBytes("simulated model 2"));
  }
  population.planted.push_back(std::move(planted));
  return {};
}

}  // namespace

Result<Population> Populate(const Simulation& simulation) {
  const Random random(simulation.seed);
  SEATRIAL_ASSIGN(const auto faulty_socs, ChooseSocs(simulation, random.For("faults")));
  Population population{.model = ContentHash(AsBytes("simulated model 1"))};
  for (size_t i = 0; i < simulation.devices.size(); ++i) {
    const std::string& soc = simulation.devices[i].soc;
    population.cohorts.push_back(DrawCohort(simulation, i, random.For("device").For(i)));
    DrawSpeeds(population.cohorts.back(), random.For("soc").For(soc),
               std::ranges::find(faulty_socs, soc) != faulty_socs.end());
  }
  SEATRIAL_TRY(ShareInstalls(simulation, random.For("popularity"), population.cohorts));
  for (size_t i = 0; i < faulty_socs.size(); ++i) {
    SEATRIAL_TRY(Plant(simulation.faults[i], faulty_socs[i], population));
  }
  return population;
}

}  // namespace seatrial
