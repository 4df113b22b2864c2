// How often the 95% interval holds a known answer, over synthetic traces. --gtest_random_seed=N
// gives other traces; the estimators' constants were chosen on those of 1 and 2.

#include <algorithm>
#include <functional>
#include <iostream>

#include "base/text.h"
#include "lab/energy/energy.h"
#include "support/testing.h"
#include "synthetic_discharge.h"

namespace seatrial {
namespace {

constexpr int kTraces = 200;

struct Tally {
  int held = 0;
  int refused = 0;
  std::vector<double> widths;  // Half of each interval, as a share of the truth.

  void Add(const EnergyReading& reading, double truth) {
    if (!reading.energy) {
      ++refused;
      return;
    }
    const auto [low, high] = reading.energy->interval;
    held += low <= truth && truth <= high ? 1 : 0;
    widths.push_back((high - low) / 2 / truth);
  }

  // A refusal counts against both.
  double coverage() const { return static_cast<double>(held) / kTraces; }
  double narrow() const {
    return static_cast<double>(std::ranges::count_if(widths, [](double w) { return w <= 0.15; })) /
           kTraces;
  }

  void Print(std::string_view kind) {
    ASSERT_FALSE(widths.empty());
    std::ranges::sort(widths);
    std::cout << Format(
        "{:<24} held {:5.1f}%  refused {:4.1f}%  within 15% {:5.1f}%  median {:4.1f}%  widest "
        "{:4.1f}%\n",
        kind, 100 * coverage(), 100.0 * refused / kTraces, 100 * narrow(),
        100 * widths[widths.size() / 2], 100 * widths.back());
  }
};

uint64_t Seed(std::string_view kind, int trace) {
  uint64_t seed = GTEST_FLAG_GET(random_seed);
  for (const char letter : kind) seed = 131 * seed + letter;
  return seed * 1'000'003 + trace;
}

SyntheticPower AnyPower(Dice& dice) {
  return {.load_watts = dice.Between(1, 6),
          .idle_share = dice.Between(0.05, 0.5),
          .wander = dice.Between(0, 0.05),
          .wander_seconds = dice.LogBetween(5, 300),
          .throttle = dice.Between(0, 0.1),
          .idle_first = dice.Toss()};
}

double StepsUnderLoad(const std::vector<PowerSample>& samples, Period load,
                      const SyntheticGauge& gauge) {
  const auto shown = [&](double time) {
    const auto after = std::ranges::upper_bound(samples, time, {}, &PowerSample::seconds);
    return static_cast<double>(after[-1].battery.value().raw_charge.value());
  };
  return std::round(std::abs(shown(load.end) - shown(load.start)) / gauge.counts_a_mah /
                    gauge.step_mah);
}

struct Kind {
  std::string name;
  std::function<void(SyntheticPower&, SyntheticGauge&, Dice&)> shape;
  // The aims are 0.9 and 1. A lower floor only guards a shortfall that docs/energy.md states.
  double least_coverage = 0.9;
  double least_narrow = 0.94;
  double least_updates = 0;  // In a period, which is made longer if need be.
};

// The periods are just long enough for the counter to show 30 steps under load.
Tally RunKind(const Kind& kind) {
  Tally tally;
  for (int trace = 0; trace < kTraces; ++trace) {
    Dice dice(Seed(kind.name, trace));
    SyntheticPower power = AnyPower(dice);
    SyntheticGauge gauge{.step_mah = dice.LogBetween(0.5, 10),
                         .update_seconds = dice.Between(1, 30)};
    kind.shape(power, gauge, dice);
    power.seconds = std::max(30 * gauge.step_mah * 3.6 * 3.8 / power.load_watts,
                             kind.least_updates * gauge.update_seconds);
    for (;; power.seconds *= 1.04) {
      const auto samples = Discharge(power, gauge, ~Seed(kind.name, trace));
      if (StepsUnderLoad(samples, power.request().load, gauge) < 30) continue;
      tally.Add(EnergyFromChargeCounter(samples, power.request()).value(),
                power.true_millijoules());
      break;
    }
  }
  return tally;
}

std::vector<Kind> Kinds() {
  using Power = SyntheticPower;
  using Gauge = SyntheticGauge;
  const auto any = [](Power&, Gauge&, Dice&) {};
  return {
      {"any", any},
      {"any_with_8_updates", any, 0.9, 0.99, 8},
      {"like_the_capture", [](Power&, Gauge& g, Dice&) { g = {1, 10.24}; }},
      {"fine_and_quick", [](Power&, Gauge& g, Dice& d) { g = {0.5, d.Between(1, 5)}; }},
      {"fine_and_slow", [](Power&, Gauge& g, Dice& d) { g = {0.5, d.Between(20, 30)}; }, 0.75,
       0.55},
      {"steps_of_10_mah", [](Power&, Gauge& g, Dice&) { g.step_mah = 10; }, 0.9, 1},
      {"mix_ups",
       [](Power&, Gauge& g, Dice& d) {
         g.step_mah = std::ceil(g.step_mah);
         g.counts_a_mah = d.Toss() ? 1 : 1000;
         g.negated = d.Toss();
         g.current_counts_a_milliamp = d.Toss() ? 1 : -1;
         g.current_counts_a_milliamp *= d.Toss() ? 1 : 1000;
       }},
      {"idle_5_percent", [](Power& p, Gauge&, Dice&) { p.idle_share = 0.05; }},
      {"idle_50_percent", [](Power& p, Gauge&, Dice&) { p.idle_share = 0.5; }, 0.9, 0.85},
      {"throttling_by_half", [](Power& p, Gauge&, Dice&) { p.throttle = 0.67; }},
      {"late_updates", [](Power&, Gauge& g, Dice&) { g.staleness = 0.9; }, 0.9, 0.65},
      {"wander_10_percent", [](Power& p, Gauge&, Dice&) { p.wander = 0.1; }},
      {"wander_25_percent", [](Power& p, Gauge&, Dice&) { p.wander = 0.25; }, 0.7, 0.8},
  };
}

void PrintTo(const Kind& kind, std::ostream* out) { *out << kind.name; }

using CounterCoverage = testing::TestWithParam<Kind>;

TEST_P(CounterCoverage, HoldsTheTruthAtThirtySteps) {
  Tally tally = RunKind(GetParam());
  tally.Print(GetParam().name);
  EXPECT_GE(tally.coverage(), GetParam().least_coverage);
  EXPECT_GE(tally.narrow(), GetParam().least_narrow);
}

INSTANTIATE_TEST_SUITE_P(Energy, CounterCoverage, testing::ValuesIn(Kinds()),
                         testing::PrintToStringParamName());

SyntheticPower RestlessPower(Dice& dice) {
  SyntheticPower power = AnyPower(dice);
  power.seconds = dice.Between(20, 120);
  power.wander = dice.Between(0, 0.25);
  power.wander_seconds = dice.LogBetween(0.5, 300);
  power.throttle = dice.Between(0, 0.4);
  return power;
}

TEST(EnergyCoverage, RaplHoldsTheTruthOverWrapsAndPackages) {
  Tally tally;
  for (int trace = 0; trace < kTraces; ++trace) {
    Dice dice(Seed("rapl", trace));
    SyntheticPower power = RestlessPower(dice);
    power.load_watts *= 20;
    PowerPlayer player(power, dice);
    constexpr int64_t kRange = 1'000'000'000;
    std::vector<PowerSample> samples;
    double microjoules = dice.Between(0, kRange);
    double next_poll = 0;
    for (int tick = 0; tick < 10 * power.end(); ++tick) {
      if (const double time = tick / 10.0; time >= next_poll) {
        samples.push_back({.seconds = time,
                           .rapl = {{std::llround(0.7 * microjoules) % kRange, kRange},
                                    {std::llround(0.3 * microjoules) % kRange, kRange}}});
        next_poll += dice.Between(0.7, 1.3);
      }
      microjoules += 1e5 * player.WattsAt((tick + 0.5) / 10);
    }
    tally.Add(EnergyFromRapl(samples, power.request()).value(), power.true_millijoules());
  }
  tally.Print("rapl");
  EXPECT_GE(tally.coverage(), 0.9);
}

TEST(EnergyCoverage, ATraceHoldsTheTruthWithCorrelatedNoiseAndGaps) {
  Tally tally;
  for (int trace = 0; trace < kTraces; ++trace) {
    Dice dice(Seed("trace", trace));
    const SyntheticPower power = RestlessPower(dice);
    PowerPlayer player(power, dice);
    const double sign = dice.Toss() ? 1 : -1;
    const double gap_start = dice.Between(power.kStart, power.end() - power.seconds / 2);
    const Period gap{gap_start, gap_start + dice.Between(0, 0.2) * power.seconds};
    std::string csv = "Time (s),Power (mW)\n";
    double noise = 0;
    for (double time = power.kStart - 1; time < power.end() + 1;) {
      noise = 0.8 * noise + 0.06 * dice.Normal();
      const double watts = player.WattsAt(time) * (1 + noise);
      if (!gap.Holds(time)) csv += Format("{:.4f},{:.1f}\n", time, sign * 1000 * watts);
      time += dice.Between(0.02, 0.4);
    }
    tally.Add(Unwrap(EnergyFromPowerTrace(csv, power.request())), power.true_millijoules());
  }
  tally.Print("power_trace");
  EXPECT_GE(tally.coverage(), 0.9);
}

}  // namespace
}  // namespace seatrial
