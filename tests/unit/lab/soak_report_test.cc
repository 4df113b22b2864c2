// Every record here is synthetic.

#include "lab/soak/soak_report.h"

#include <cmath>
#include <random>

#include "base/text.h"
#include "lab/soak/soak_text.h"
#include "support/evidence.h"

namespace seatrial {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using Verdict = LimitCheck::Verdict;
using Curve = std::function<double(int second)>;

Curve Level(double value) {
  return [=](int) { return value; };
}
Curve Step(double before, int at, double after) {
  return [=](int second) { return second < at ? before : after; };
}

// A phone of 4000 mAh at 4 V, which draws half a watt idle.
struct Scene {
  Curve millis = Level(10);
  double noise = 0.02;
  unsigned seed = 1;
  int seconds = 300;
  std::optional<double> fps;
  Curve status = Level(0);
  Curve gigahertz = Level(2.4);
  Curve skin = Level(30);
  double millijoules = 20;
  bool has_sensors = true;
  bool powered = false;
  FrameStats frames{10'000, 100};
};

SoakRecord Record(const Scene& scene) {
  std::mt19937 random(scene.seed);
  std::normal_distribution<double> noise(0, 1);
  const double length = scene.seconds;
  SoakRecord record{
      .began = 1.8e9, .idle = {{0, length}}, .load = {length, 2 * length, scene.frames}};
  double microamp_hours = 3e6;
  for (int second = -scene.seconds; second < scene.seconds; ++second) {
    double watts = 0.5;
    if (second >= 0) {
      const double millis = scene.millis(second) * std::exp(scene.noise * noise(random));
      const int64_t runs = std::llround(std::min(1000 / millis, scene.fps.value_or(1e9)));
      SoakSlice& slice = record.slices.emplace_back(SoakSlice{length + second + 1, runs});
      for (int i = -2; i <= 2; ++i)
        slice.latencies.push_back(std::llround(millis * (1e6 + 1e3 * i)));
      watts += static_cast<double>(runs) * scene.millijoules / 1000;
    }
    microamp_hours -= watts / 4 / 3600 * 1e6;
    SensorSample& sample = record.samples.emplace_back(SensorSample{{length + second + 1}});
    if (!scene.has_sensors) continue;
    sample.power.battery = {.powered = scene.powered,
                            .percent = 75,
                            .millivolts = 4000,
                            .raw_charge = 100 * std::llround(microamp_hours / 100),
                            .raw_capacity = 4'000'000};
    sample.thermal = {static_cast<int>(scene.status(second)), scene.skin(second)};
    sample.cpu.khz = static_cast<int>(1e6 * scene.gigahertz(second));
  }
  return record;
}

LatencyTrend TrendOf(const Scene& scene) { return FindTrend(Record(scene)); }

TEST(SoakTrend, FindsTheOnsetAndTheSensorsThatBearItOut) {
  const LatencyTrend trend = TrendOf(
      {.millis = Step(10, 80, 15), .status = Step(0, 75, 2), .gigahertz = Step(2.4, 80, 1.6)});
  ASSERT_TRUE(trend.throttling && trend.steady);
  EXPECT_EQ(trend.throttling->onset, 80);
  EXPECT_NEAR(trend.throttling->slowdown, 1.5, 0.03);
  EXPECT_THAT(trend.throttling->signs,
              testing::ElementsAre(HasSubstr("moderate"), HasSubstr("from 2.40 to 1.60 GHz")));
  EXPECT_NEAR(trend.steady->latency.value, 15e6, 0.15e6);
}

TEST(SoakTrend, TellsSensorsThatDisagreeFromNoSensors) {
  EXPECT_EQ(TrendOf({.millis = Step(10, 80, 15)}).throttling.value().confirmed, false);
  EXPECT_EQ(
      TrendOf({.millis = Step(10, 80, 15), .has_sensors = false}).throttling.value().confirmed,
      std::nullopt);
}

TEST(SoakTrend, NoiseSpikesAndWarmUpAreNotThrottling) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    EXPECT_FALSE(TrendOf({.noise = 0.01 * seed, .seed = seed}).throttling) << seed;
  }
  EXPECT_FALSE(TrendOf({.millis = [](int s) { return s / 10 == 9 ? 80 : 10; }}).throttling);
  EXPECT_FALSE(TrendOf({.millis = Step(30, 12, 10)}).throttling);
  EXPECT_FALSE(TrendOf({.millis = Step(7, 2, 10)}).throttling);
}

TEST(SoakTrend, FindsThrottlingThatComesAndGoes) {
  for (const int slow : {4, 6}) {
    const auto millis = [=](int s) { return s >= 80 && s % 10 < slow ? 15 : 10; };
    const Throttling found = TrendOf({.millis = millis}).throttling.value();
    EXPECT_EQ(found.onset, 80);
    EXPECT_NEAR(found.share, slow / 10.0, 0.02);
    EXPECT_NEAR(found.slowdown, 1.5, 0.03);
  }
}

TEST(SoakTrend, ABurstOrRareSpikesAreNoCycle) {
  EXPECT_FALSE(TrendOf({.millis = [](int s) { return s % 10 == 9 ? 80 : 10; }}).throttling);
  EXPECT_FALSE(TrendOf({.millis = [](int s) { return s / 15 == 18 ? 80 : 10; }}).throttling);
  const auto millis = [](int s) { return s / 10 == 9 || s >= 150 ? 15 : 10; };
  EXPECT_EQ(TrendOf({.millis = millis}).throttling.value().onset, 150);
}

TEST(SoakTrend, WarmUpDoesNotHideThrottling) {
  const auto millis = [](int s) { return s < 12 ? 30 : Step(10, 100, 13)(s); };
  EXPECT_EQ(TrendOf({.millis = millis}).throttling.value().onset, 100);
}

TEST(SoakTrend, TheSteadyIntervalHoldsTheTruth) {
  int held = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    const auto millis = [](int s) { return 16 - 6 * std::exp(-s / 20.0); };
    const auto steady = TrendOf({.millis = millis, .noise = 0.05, .seed = seed}).steady;
    if (!steady) continue;
    const Interval interval = steady->latency.interval();
    held += interval.low <= 16e6 && 16e6 <= interval.high ? 1 : 0;
  }
  EXPECT_GE(held, 88);
}

TEST(SoakTrend, HasNoSteadyStateWhileLatencyDrifts) {
  EXPECT_FALSE(TrendOf({.millis = [](int s) { return 10 + s / 150.0; }}).steady);
  EXPECT_FALSE(TrendOf({.millis = Step(10, 260, 12)}).steady);
  EXPECT_FALSE(TrendOf({.seconds = 10}).cool_latency);
  EXPECT_EQ(TrendOf({.millis = Step(10, 180, 12)}).steady.value().stretch.start, 200);
}

// In the trial the CPU took 20 ms, and the GPU 10.
struct Soaked {
  Soaked(
      const Scene& cpu, const Scene& gpu, const SoakLimits& limits = {},
      const std::function<void(TrialResult&)>& change = [](auto&) {}) {
    result.evidence = {Passed("cpu:threads=1", {20'000}), Passed("gpu", {10'000}),
                       Passed("npu", {9'900})};
    result.soaks = {Record(cpu), Record(gpu)};
    for (const size_t i : {0, 1}) result.soaks[i].backend = result.evidence[i].backend;
    change(result);
    report = JudgeSoaks(result, {.fps = cpu.fps, .package = "a.b"}, limits, {});
  }

  std::string choice() const {
    return result.decision.backend ? ToText(*result.decision.backend) : "";
  }
  const SoakedBackend& gpu() const { return report.backends[1]; }
  std::string text() const { return SoakText(result, report); }

  TrialResult result;
  SoakReport report;
};

Scene Cpu(std::optional<double> fps = {}) { return {.millis = Level(20), .fps = fps}; }

TEST(SoakDecision, UsesTheWarmStateOfTheSoakedBackendsAlone) {
  EXPECT_EQ(Soaked(Cpu(), {}).choice(), "gpu");
  const Soaked throttled(Cpu(), {.millis = Step(10, 60, 30)});
  EXPECT_EQ(throttled.choice(), "cpu:threads=1");
  ASSERT_EQ(throttled.result.decision.standings.size(), 2);
  EXPECT_NEAR(throttled.result.decision.standings[1].cost.value, 1.5, 0.02);
}

TEST(SoakDecision, KeepsTheTrialsStarts) {
  for (const size_t processes : {1, 6}) {
    const Soaked soaked(Cpu(), {}, {}, [&](TrialResult& result) {
      result.evidence[1] = Passed("gpu", {.start_us = 30e6, .processes = processes});
    });
    EXPECT_NEAR(soaked.result.decision.standings[1].cost.value, 2, 0.05);
  }
}

TEST(SoakDecision, ADriftingBackendIsNotJudgedByItsCoolFigure) {
  const Soaked soaked(Cpu(), {.millis = [](int s) { return 10 + s / 10.0; }});
  EXPECT_EQ(soaked.choice(), "cpu:threads=1");
  EXPECT_THAT(soaked.result.warnings, Contains(HasSubstr("gpu reached no steady state")));
}

TEST(SoakDecision, AFasterBackendLosesPastAnyLimit) {
  const Scene gpu{.status = Step(0, 100, 3), .millijoules = 80, .frames = {10'000, 2000}};
  for (const auto& [limits, word] : {std::pair(SoakLimits{.jank = 0.05}, "jank"),
                                     {{.battery = 0.1}, "battery"},
                                     {{.thermal = 2}, "severe"}}) {
    const Soaked soaked(Cpu(), gpu, limits);
    EXPECT_EQ(soaked.choice(), "cpu:threads=1") << word;
    EXPECT_TRUE(soaked.report.conclusive);
    EXPECT_THAT(soaked.result.decision.standings[1].reason, HasSubstr(word));
  }
}

TEST(SoakDecision, TheBaselineLosesTooAndAllMay) {
  const Scene hot{.millis = Level(20), .status = Step(0, 100, 3)};
  const Soaked slower(hot, {.millis = Level(40)}, {.thermal = 1});
  EXPECT_EQ(slower.choice(), "gpu");
  EXPECT_THAT(slower.result.decision.reason, HasSubstr("cpu:threads=1 is ruled out"));
  EXPECT_EQ(Soaked(hot, hot, {.thermal = 1}).choice(), "");
}

TEST(SoakDecision, NamesWhatWasNotSoakedWhenNoneIsLeft) {
  const Scene hot{.status = Step(0, 100, 3)};
  EXPECT_THAT(Soaked(hot, hot, {.thermal = 1}).result.decision.reason,
              testing::AllOf(testing::StartsWith("every soaked backend"),
                             testing::EndsWith("give --backend npu")));
}

TEST(SoakDecision, CriticalHeatRulesOutWithNoLimit) {
  for (const bool stopped : {true, false}) {
    const Soaked soaked(Cpu(), {.seconds = 10, .status = Step(0, 9, 4)}, {},
                        [&](TrialResult& result) { result.soaks[1].stopped_for_heat = stopped; });
    EXPECT_EQ(soaked.choice(), "cpu:threads=1");
    EXPECT_TRUE(soaked.report.conclusive);
    EXPECT_THAT(soaked.result.decision.reason,
                testing::ContainsRegex("gpu is ruled out.*critical"));
  }
}

TEST(SoakDecision, HeatFromBeforeALoadSaysNothingOfTheBackend) {
  const Scene hot{.status = Level(4)};
  const auto never_start = [](TrialResult& result) {
    result.soaks[1].slices.clear();
    result.soaks[1].stopped_for_heat = true;
  };
  const Scene heater{.millis = Level(20), .status = Step(0, 299, 4)};
  for (const auto& [soaked, choice] : {std::pair(Soaked(Cpu(), hot), "cpu:threads=1"),
                                       {Soaked(Cpu(), hot, {}, never_start), "cpu:threads=1"},
                                       {Soaked(heater, hot, {}, never_start), ""}}) {
    EXPECT_EQ(soaked.choice(), choice);
    EXPECT_FALSE(soaked.report.conclusive);
    EXPECT_THAT(soaked.text(),
                testing::AllOf(HasSubstr("gpu could not be judged"),
                               Not(HasSubstr("only one left")), Not(HasSubstr("every soaked"))));
  }
}

TEST(SoakDecision, FlatOutDrainIsComparedAtEqualWork) {
  // At 20 mJ each, the CPU's 50 a second take 6.25% an hour, and the GPU's 100 twice that.
  const Soaked soaked(Cpu(), {}, {.battery = 0.08});
  EXPECT_NEAR(soaked.gpu().findings->battery()->share_an_hour, 0.125, 0.003);
  EXPECT_EQ(soaked.gpu().checks[0].verdict, Verdict::kWithin);
  EXPECT_THAT(soaked.text(), testing::ContainsRegex("judged at (49.9|50|50.1) fps"));
}

TEST(SoakDecision, WhatCannotBeToldIsNotPassed) {
  const std::vector<std::pair<Scene, SoakLimits>> cases = {
      {{.frames = {0, 0}}, {.jank = 0.05}},     {{.frames = {100, 4}}, {.jank = 0.05}},
      {{.powered = true}, {.battery = 0.5}},    {{.millijoules = 32}, {.battery = 0.1}},
      {{.has_sensors = false}, {.thermal = 3}}, {{.status = Level(2)}, {.thermal = 1}},
      {{.millijoules = -2}, {.battery = 0.1}}};
  for (const auto& [gpu, limits] : cases) {
    const Soaked soaked(Cpu(), gpu, limits);
    EXPECT_EQ(soaked.gpu().checks[0].verdict, Verdict::kUnknown) << soaked.gpu().checks[0].reason;
    EXPECT_FALSE(soaked.report.conclusive);
    EXPECT_THAT(soaked.result.warnings, Contains(HasSubstr("gpu may be past a limit")));
  }
}

TEST(SoakDecision, ADeviceThatSleptGivesNoEnergy) {
  const Soaked soaked(Cpu(), {}, {}, [](TrialResult& result) { result.soaks[1].clock_gap = 90; });
  EXPECT_THAT(soaked.gpu().findings->energy.at(0).refusal, HasSubstr("slept"));
}

TEST(SoakDecision, SaysWhetherTheRateWasHeldToTheEnd) {
  const Soaked soaked(Cpu(30), {.millis = Step(10, 285, 50), .fps = 30});
  EXPECT_EQ(soaked.report.backends[0].findings->held_fps, true);
  EXPECT_EQ(soaked.gpu().findings->held_fps, false);
}

// Of a meter that reads 1 while idle and 3 under load, for 100 inferences a second.
EnergyReading Metered(const Scene& scene, std::string_view columns, EnergyOptions options = {}) {
  std::string csv = Format("time (s),{}\n", columns);
  for (int s = 0; s < 600; ++s) csv += Format("{}.5,{},4\n", 1'800'000'000 + s, s < 300 ? 1 : 3);
  options.power_trace = csv;
  const std::vector<EnergyReading> readings = ExamineSoak(Record(scene), {}, options).energy;
  return *std::ranges::find(readings, "power_trace", &EnergyReading::source);
}

TEST(SoakTrace, TakesTheBatterysVoltageAndCapacity) {
  const auto share = [](const EnergyReading& reading) {
    return reading.energy.value().battery.value().share_an_hour;
  };
  EXPECT_NEAR(share(Metered({}, "power (W),x")), 2 / 16.0, 1e-6);
  EXPECT_NEAR(share(Metered({}, "power (W),x", {.capacity_mah = 5000})), 2 / 20.0, 1e-6);
  EXPECT_NEAR(Metered({}, "current (A),x").energy.value().millijoules, 80, 1);
}

TEST(SoakTrace, KeepsItsEnergyWhereItCanGiveNoShare) {
  for (const auto& [scene, columns, why] :
       {std::tuple(Scene{.has_sensors = false}, "power (W),x", "needs a voltage"),
        {Scene{}, "power (W),voltage", "no known unit"},
        {Scene{.powered = true}, "power (W),voltage (V)", "on a cable"}}) {
    const Energy energy = Metered(scene, columns, {.capacity_mah = 5000}).energy.value();
    EXPECT_NEAR(energy.millijoules, 20, 0.3);
    EXPECT_FALSE(energy.battery);
    EXPECT_THAT(energy.notes, Contains(HasSubstr(why)));
  }
}

FrameBudget BudgetOf(const Scene& gpu, const SoakLimits& limits) {
  return Soaked(Cpu(gpu.fps), gpu, limits).gpu().budget.value();
}

TEST(SoakBudget, NamesTheBoundThatBinds) {
  // 5% of 16 Wh an hour is 0.8 W, or 40 inferences of 20 mJ a second.
  const FrameBudget battery = BudgetOf({}, {.battery = 0.05, .thermal = 1});
  EXPECT_EQ(battery.bound, "battery");
  EXPECT_TRUE(battery.extrapolated);
  EXPECT_THAT(*battery.fps, testing::AllOf(testing::Gt(36), testing::Lt(40)));

  const FrameBudget latency = BudgetOf({.millis = Step(10, 60, 20)}, {.battery = 0.5});
  EXPECT_EQ(latency.bound, "latency");
  EXPECT_FALSE(latency.extrapolated);
  EXPECT_NEAR(*latency.fps, 50, 1);
  EXPECT_TRUE(BudgetOf({.fps = 30}, {.battery = 0.5}).extrapolated);

  const FrameBudget heat = BudgetOf({.fps = 30}, {.battery = 0.5, .thermal = 1});
  EXPECT_EQ(heat.bound, "thermal");
  EXPECT_EQ(heat.fps, 30);
}

TEST(SoakBudget, JudgesSpareTimeFromTheSteadyState) {
  const FrameBudget stalled = BudgetOf({.millis = Step(100, 15, 10), .fps = 30}, {.battery = 0.9});
  EXPECT_TRUE(stalled.extrapolated);
  EXPECT_NEAR(stalled.fps.value(), 100, 3);
  const FrameBudget busy = BudgetOf({.millis = Level(50), .fps = 30}, {.battery = 0.9});
  EXPECT_FALSE(busy.extrapolated);
  EXPECT_NEAR(busy.fps.value(), 20, 1);
}

TEST(SoakBudget, AllowsForSlowRunsThatTheMedianHides) {
  const Soaked soaked(Cpu(10), {.fps = 10}, {.battery = 0.9}, [](TrialResult& result) {
    for (SoakSlice& slice : result.soaks[1].slices) slice.latencies.back() = 60 * kMillisecond;
  });
  EXPECT_NEAR(soaked.gpu().budget.value().fps.value(), 50, 1);
}

TEST(SoakBudget, GivesNoFigureWithoutTheData) {
  const SoakLimits limits{.battery = 0.05, .thermal = 1};
  for (const auto& [scene, why] : std::vector<std::pair<Scene, std::string>>{
           {{.status = Step(0, 100, 2)}, "too hot"},
           {{.skin = [](int s) { return 30 + s / 30.0; }}, "still warming"},
           {{.powered = true}, "not measured"},
           {{.millis = [](int s) { return 10 + s / 30.0; }}, "no steady state"}}) {
    const FrameBudget budget = BudgetOf(scene, limits);
    EXPECT_EQ(budget.fps, std::nullopt);
    EXPECT_THAT(budget.reason, HasSubstr(why));
  }
}

TEST(SoakText, NeverPassesAStandInOffAsAPhone) {
  Soaked soaked(Cpu(), {});
  soaked.result.device.model = "Pixel 6";
  EXPECT_THAT(soaked.text(), HasSubstr("Soaked on this machine"));
  soaked.result.phone = LabPhone{.serial = "S1"};
  EXPECT_THAT(soaked.text(), HasSubstr("Soaked on Pixel 6 (S1)"));
  soaked.result.phone->not_a_phone = "it is an emulator";
  EXPECT_THAT(soaked.text(), testing::AllOf(HasSubstr("emulator"), Not(HasSubstr("Pixel"))));
}

}  // namespace
}  // namespace seatrial
