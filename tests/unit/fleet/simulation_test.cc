#include "fleet/simulate/simulation.h"

#include <cmath>
#include <numeric>
#include <set>

#include "base/hash.h"
#include "support/testing.h"

namespace seatrial {
namespace {

using enum SimulatedFault::Kind;
using testing::AllOf;
using testing::Ge;
using testing::Le;
using Values = std::vector<double>;
using Life = std::vector<Record>;

Simulation Small(int64_t installs, std::vector<SimulatedFault> faults = {}) {
  return {.devices = MadeUpDevices(10),
          .installs = installs,
          .days = 8,
          .last_day = 20'000,
          .faults = std::move(faults)};
}

// Only the fault's own installs.
Simulation Only(const SimulatedFault& fault) {
  Simulation simulation = Small(1, {fault});
  simulation.devices.resize(1);
  return simulation;
}

// A simulation as a server would see it.
struct Fleet {
  explicit Fleet(const Simulation& simulation) {
    planted = Unwrap(Simulate(simulation, [&](const Batch& batch) -> Result<> {
      SEATRIAL_ASSIGN(Record record, Digest(batch));
      if (lives.empty() || lives.back()[0].install != record.install) lives.emplace_back();
      lives.back().push_back(std::move(record));
      return {};
    }));
  }

  std::vector<Planted> planted;
  std::vector<Life> lives;
};

const Reading* Find(const Record& record, std::string_view backend) {
  for (const Reading& reading : record.readings) {
    if (reading.key.backend == backend && reading.key.stage.empty()) return &reading;
  }
  return nullptr;
}

std::optional<double> LogTime(const Record& record, std::string_view backend, Timed timed) {
  const Reading* reading = Find(record, backend);
  return reading != nullptr ? reading->log_medians[static_cast<size_t>(timed)] : std::nullopt;
}

bool Reports(const Record& record, Mishap mishap) {
  const Reading* gpu = Find(record, kSimulatedGpu);
  return gpu != nullptr && gpu->mishaps[static_cast<size_t>(mishap)];
}

bool RanGpu(const Record& record) {
  return LogTime(record, kSimulatedGpu, Timed::kLatency).has_value();
}

bool IsAfter(const Record& record, const Planted& fault) {
  const FleetKey& key = record.readings[0].key;
  return key.device == fault.device &&
         (key.fingerprint == fault.to || key.driver == fault.to || key.model == fault.to);
}

double Mean(const Values& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double Deviation(Values values) {
  const double mean = Mean(values);
  for (double& value : values) value = (value - mean) * (value - mean);
  return std::sqrt(Mean(values));
}

// From each install's first batch to its last.
double Slowdown(const Fleet& fleet, std::string_view backend, Timed timed) {
  Values shifts;
  for (const Life& life : fleet.lives) {
    const auto before = LogTime(life.front(), backend, timed);
    const auto after = LogTime(life.back(), backend, timed);
    if (before && after) shifts.push_back(*after - *before);
  }
  return std::expm1(Mean(shifts));
}

std::vector<Batch> BatchesOf(const Simulation& simulation) {
  std::vector<Batch> batches;
  Unwrap(Simulate(simulation, [&](const Batch& batch) {
    batches.push_back(batch);
    return Result<>();
  }));
  return batches;
}

std::string HashOf(const Simulation& simulation) {
  std::string text;
  for (Batch& batch : BatchesOf(simulation)) {
    batch.origin.seatrial.clear();
    text += EncodeBatch(batch);
  }
  return ContentHash(AsBytes(text));
}

TEST(SimulationTest, GivesTheSameBytesWithEveryCompilerAndLibrary) {
  Simulation simulation = Small(50, {{.kind = kCrash, .installs = 10}});
  const std::string hash = HashOf(simulation);
  EXPECT_EQ(hash, "21bb5c5f312a5d5e0fe5b467176c221f");
  simulation.seed = 2;
  EXPECT_NE(HashOf(simulation), hash);
}

TEST(SimulationTest, DifferentFleetsShareNoId) {
  std::vector simulations(6, Small(20));
  simulations[1].seed = 2;
  simulations[2].installs = 21;
  simulations[3].last_day = 20'001;
  simulations[4].faults = {{.installs = 2}};
  simulations[5].devices[0].device = "other";
  std::set<std::string> ids;
  for (const Simulation& simulation : simulations) {
    std::string install;
    for (const Batch& batch : BatchesOf(simulation)) {
      EXPECT_TRUE(ids.insert(batch.id).second);
      if (batch.install != install) {
        EXPECT_TRUE(ids.insert(batch.install).second);
      }
      install = batch.install;
    }
  }
}

TEST(SimulationTest, EveryBatchIsLabelledValidAndInOrder) {
  Simulation simulation = Small(300);
  for (int kind = 0; kind <= static_cast<int>(kLiar); ++kind) {
    simulation.faults.push_back({.kind = static_cast<SimulatedFault::Kind>(kind),
                                 .installs = 5,
                                 .by = static_cast<SimulatedFault::By>(kind % 3)});
  }
  const Fleet fleet(simulation);
  std::set<std::string> socs;
  for (const Planted& fault : fleet.planted) socs.insert(fault.soc);
  EXPECT_EQ(socs.size(), 8);
  for (const Life& life : fleet.lives) {
    int64_t last = (20'000 - 7) * kSecondsInDay - 1;
    KeyId key = 0;
    for (const Record& record : life) {
      EXPECT_TRUE(record.simulated);
      EXPECT_THAT(record.opened, AllOf(Ge(last + 1), Le(20'000 * kSecondsInDay + 60)));
      const Reading* cpu = Find(record, kSimulatedCpu);
      ASSERT_NE(cpu, nullptr);
      EXPECT_EQ(LogTime(record, kSimulatedCpu, Timed::kProbe).has_value(), cpu->id != key);
      EXPECT_EQ(LogTime(record, kSimulatedCpu, Timed::kControl).has_value(), RanGpu(record));
      EXPECT_EQ(cpu->runs == 0, RanGpu(record));
      last = record.opened;
      key = cpu->id;
    }
  }
}

TEST(SimulationTest, TimesSpreadAsStated) {
  Simulation simulation = Only({.size = 1e-9, .installs = 1});  // A fault keeps it on the GPU.
  simulation.installs = 1500;
  Values firsts;
  Values steps;
  Values steps_over_control;
  for (const Life& life : Fleet(simulation).lives) {
    if (!RanGpu(life[0])) continue;
    const auto gpu = [](const Record& r) { return *LogTime(r, kSimulatedGpu, Timed::kLatency); };
    const auto cpu = [](const Record& r) { return *LogTime(r, kSimulatedCpu, Timed::kControl); };
    firsts.push_back(gpu(life[0]));
    if (DayOf(life[0].opened) == DayOf(life.back().opened) || !RanGpu(life.back())) continue;
    steps.push_back(gpu(life.back()) - gpu(life[0]));
    steps_over_control.push_back(steps.back() - cpu(life.back()) + cpu(life[0]));
  }
  EXPECT_NEAR(Deviation(firsts), std::hypot(0.2, 0.05), 0.015);
  EXPECT_NEAR(Deviation(steps) / std::sqrt(2), 0.05, 0.004);
  // The control's noise is its own, so it adds rather than cancels.
  EXPECT_NEAR(Deviation(steps_over_control) / 2, 0.05, 0.004);
}

TEST(SimulationTest, AHealthyFleetHasUpdatesMishapsAndUnevenUse) {
  Simulation simulation = Small(4000);
  simulation.devices = MadeUpDevices(50);
  const Fleet fleet(simulation);
  ASSERT_EQ(fleet.lives.size(), 4000);
  std::map<std::string, int> popularity;
  Values wrong_at_probe;
  Values updated;
  Values on_gpu;
  Values chatty;
  for (const Life& life : fleet.lives) {
    ++popularity[life[0].readings[0].key.device];
    updated.push_back(life.back().readings[0].key.fingerprint.ends_with("SIM.2") ? 1 : 0);
    on_gpu.push_back(RanGpu(life[0]) ? 1 : 0);
    chatty.push_back(life.size() > 8 ? 1 : 0);
    for (const Record& record : life) {
      if (!LogTime(record, kSimulatedCpu, Timed::kProbe)) continue;
      wrong_at_probe.push_back(Reports(record, Mishap::kWrongOutput) ? 1 : 0);
      EXPECT_FALSE(Reports(record, Mishap::kWrongOutput) && RanGpu(record));
    }
  }
  EXPECT_NEAR(Mean(wrong_at_probe), 0.01, 0.004);
  // Half update, and some of those are not used again.
  EXPECT_THAT(Mean(updated), AllOf(Ge(0.35), Le(0.5)));
  EXPECT_THAT(Mean(on_gpu), AllOf(Ge(0.5), Le(0.95)));
  EXPECT_NEAR(Mean(chatty), 0.005, 0.003);
  std::multiset<int, std::greater<>> counts;
  for (const auto& [device, count] : popularity) counts.insert(count);
  EXPECT_NEAR(*counts.begin(), 10 * *std::next(counts.begin(), 9), 11);
}

TEST(SimulationTest, WeightsShareOutTheInstalls) {
  Simulation simulation = Small(40);
  simulation.devices = {{.soc = "a", .weight = 3}, {.soc = "b", .weight = 0}, {"c", "", "", 0, 1}};
  std::map<std::string, int> installs;
  for (const Life& life : Fleet(simulation).lives) ++installs[life[0].readings[0].key.soc];
  EXPECT_EQ(installs, (std::map<std::string, int>{{"a", 30}, {"c", 10}}));
}

TEST(SimulationTest, APolicySpreads) {
  Simulation simulation = Small(500);
  simulation.policy = 7;
  std::map<int64_t, Values> by_day;
  for (const Batch& batch : BatchesOf(simulation)) {
    by_day[DayOf(batch.opened)].push_back(static_cast<double>(batch.origin.policy));
  }
  EXPECT_EQ(Mean(by_day[19'994]), 6);
  EXPECT_NEAR(Mean(by_day[19'995]), 6.6, 0.2);
  EXPECT_GT(Mean(by_day[20'000]), 6.85);
}

TEST(SimulationTest, ExactlyTheStatedInstallsRunTheGpuAndThenUpdate) {
  for (const auto by :
       {SimulatedFault::By::kBuild, SimulatedFault::By::kDriver, SimulatedFault::By::kModel}) {
    for (const int64_t installs : {1, 1500}) {
      Simulation simulation = Small(installs, {{.installs = 30, .soc = "Madeup-2", .by = by}});
      simulation.wrong_output = 0.2;
      const Fleet fleet(simulation);
      const Planted& fault = fleet.planted.at(0);
      int exposed = 0;
      int affected = 0;
      for (const Life& life : fleet.lives) {
        if (!RanGpu(life.front()) || !IsAfter(life.back(), fault)) continue;
        EXPECT_FALSE(IsAfter(life.front(), fault));
        ++exposed;
        if (RanGpu(life.back())) ++affected;
      }
      EXPECT_EQ(fault.soc, "Madeup-2");
      EXPECT_EQ(fault.installs, 30);
      EXPECT_EQ(exposed, 30) << NameOf(by);
      EXPECT_EQ(fault.affected, affected) << NameOf(by);
    }
  }
}

TEST(SimulationTest, EachSlowdownIsWhereItSaysAndNowhereElse) {
  for (const auto kind : {kSlow, kSlowStart, kAllSlow}) {
    SCOPED_TRACE(NameOf(kind));
    const Fleet fleet(Only({.kind = kind, .size = 0.15, .installs = 600}));
    EXPECT_NEAR(Slowdown(fleet, kSimulatedGpu, Timed::kLatency), kind != kSlowStart ? 0.15 : 0,
                0.015);
    EXPECT_NEAR(Slowdown(fleet, kSimulatedGpu, Timed::kColdStart), kind != kSlow ? 0.15 : 0, 0.02);
    EXPECT_NEAR(Slowdown(fleet, kSimulatedCpu, Timed::kControl), kind == kAllSlow ? 0.15 : 0,
                0.015);
  }
}

TEST(SimulationTest, EachFailureRisesToItsShare) {
  for (const auto& [kind, mishap] :
       {std::pair{kWrongOutput, Mishap::kWrongOutput}, std::pair{kInitFailed, Mishap::kInitFailure},
        std::pair{kCrash, Mishap::kCrash}, std::pair{kHang, Mishap::kHang}}) {
    const Fleet fleet(Only({.kind = kind, .size = 0.2, .installs = 600}));
    int failed = 0;
    for (const Life& life : fleet.lives) {
      for (const Record& record : life) {
        if (!RanGpu(life.front()) || !Reports(record, mishap)) continue;
        EXPECT_TRUE(IsAfter(record, fleet.planted[0]));
        EXPECT_FALSE(RanGpu(life.back()));
        ++failed;
      }
    }
    EXPECT_EQ(fleet.planted[0].affected, failed) << NameOf(kind);
    EXPECT_NEAR(failed, 120, 30) << NameOf(kind);
  }
}

TEST(SimulationTest, OneInstallLies) {
  const Fleet fleet(Only({.kind = kLiar}));
  std::map<Id128, int> lies;
  for (const Life& life : fleet.lives) {
    for (const Record& record : life) {
      if (!Reports(record, Mishap::kCrash) || !RanGpu(record)) continue;
      EXPECT_NEAR(*LogTime(record, kSimulatedGpu, Timed::kLatency) -
                      *LogTime(life[0], kSimulatedGpu, Timed::kLatency),
                  std::log(101), 0.3);
      ++lies[record.install];
    }
  }
  ASSERT_EQ(lies.size(), 1);
  EXPECT_GE(lies.begin()->second, 50);
  EXPECT_EQ(fleet.planted[0].affected, 1);
}

TEST(SimulationTest, StopsAtTheSinksFirstError) {
  int calls = 0;
  const auto refuse = [&](const Batch&) -> Result<> { return BadInput("call {}", ++calls); };
  EXPECT_THAT(Simulate(Small(10), refuse), IsBadInput("call 1"));
  EXPECT_EQ(calls, 1);
}

}  // namespace
}  // namespace seatrial
