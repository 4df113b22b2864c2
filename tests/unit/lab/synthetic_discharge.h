#pragma once

// Synthetic power with a known answer, and a battery gauge that reports it badly.

#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>
#include <vector>

#include "lab/energy/energy.h"

namespace seatrial {

// The standard's distributions differ between libraries; these do not.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  double Between(double low, double high) {
    return low + (high - low) * std::ldexp(static_cast<double>(engine_() >> 11), -53);
  }
  double LogBetween(double low, double high) { return low * std::pow(high / low, Between(0, 1)); }
  bool Toss() { return Between(0, 1) < 0.5; }
  double Normal() {
    const double radius = std::sqrt(-2 * std::log(1 - Between(0, 1)));
    return radius * std::cos(Between(0, 2 * std::numbers::pi));
  }

 private:
  std::mt19937_64 engine_;
};

// One period idle and one as long under load, after a minute of load that is in neither.
struct SyntheticPower {
  double seconds = 600;  // Of each period.
  double load_watts = 3;
  double idle_share = 0.2;     // Of `load_watts`.
  double wander = 0;           // The background's standard deviation, as a share of its mean.
  double wander_seconds = 60;  // Its correlation time.
  double throttle = 0;         // The share of its power that the model loses over the period.
  bool idle_first = true;

  static constexpr double kStart = 60;
  static constexpr double kRate = 30;  // Inferences a second.

  double end() const { return kStart + 2 * seconds; }
  EnergyRequest request() const {
    const Period first{kStart, kStart + seconds};
    const Period second{first.end, end()};
    return {idle_first ? first : second, idle_first ? second : first,
            std::llround(kRate * seconds)};
  }
  double true_millijoules() const {
    return 1000 * load_watts * (1 - idle_share) * seconds /
           static_cast<double>(request().inferences);
  }
};

// Gives the power at times that only increase.
class PowerPlayer {
 public:
  PowerPlayer(const SyntheticPower& power, Dice& dice)
      : power_(power), load_(power.request().load), dice_(dice), stray_(dice.Normal()) {}

  double WattsAt(double time) {
    const double kept = std::exp((time_ - time) / power_.wander_seconds);
    stray_ = kept * stray_ + std::sqrt(1 - kept * kept) * dice_.Normal();
    time_ = time;
    double model = time < SyntheticPower::kStart ? 1 : 0;
    if (load_.Holds(time))
      model = 1 + power_.throttle * (0.5 - (time - load_.start) / power_.seconds);
    return power_.load_watts * (power_.idle_share * std::max(0.0, 1 + power_.wander * stray_) +
                                (1 - power_.idle_share) * model);
  }

 private:
  SyntheticPower power_;
  Period load_;
  Dice& dice_;
  double stray_;
  double time_ = 0;
};

struct SyntheticGauge {
  double step_mah = 1;
  double update_seconds = 10;
  double staleness = 0;  // The most by which an update is late, as a share of `update_seconds`.
  double counts_a_mah = 1000;
  bool negated = false;
  double current_counts_a_milliamp = -1000;

  static constexpr double kCapacityMah = 5000;
};

// Polled about once a second. The voltage sags with the charge drawn and with the current.
inline std::vector<PowerSample> Discharge(const SyntheticPower& power, const SyntheticGauge& gauge,
                                          uint64_t seed) {
  Dice dice(seed);
  PowerPlayer player(power, dice);
  double mah = dice.Between(0.4, 0.95) * SyntheticGauge::kCapacityMah;
  double milliamps = 0;
  double volts = 4;
  const auto measure = [&] {
    const double shown = std::floor(mah / gauge.step_mah) * gauge.step_mah;
    return Battery{
        .percent = static_cast<int>(100 * mah / SyntheticGauge::kCapacityMah),
        .millivolts = static_cast<int>(1000 * volts + 5 * dice.Normal()),
        .raw_charge = std::llround(shown * gauge.counts_a_mah) * (gauge.negated ? -1 : 1),
        .raw_current = std::llround(milliamps * gauge.current_counts_a_milliamp)};
  };
  Battery measured = measure();
  Battery shown = measured;
  double next_update = dice.Between(0, gauge.update_seconds);
  double shown_from = 0;
  double next_poll = 0;
  std::vector<PowerSample> samples;
  for (double time = 0; time < power.end() + 2;) {
    double next = std::min(next_update, next_poll);
    for (const double edge : {power.kStart, power.kStart + power.seconds, power.end()}) {
      if (time < edge) next = std::min(next, edge);
    }
    const double watts = player.WattsAt((time + next) / 2);
    const double open_volts = 3.5 + 0.9 * mah / SyntheticGauge::kCapacityMah;
    constexpr double kOhms = 0.12;
    volts = (open_volts + std::sqrt(open_volts * open_volts - 4 * kOhms * watts)) / 2;
    milliamps = 1000 * watts / volts;
    mah -= milliamps * (next - time) / 3600;
    time = next;
    if (time >= shown_from) shown = measured;
    if (time == next_update) {
      measured = measure();
      shown_from = time + dice.Between(0, gauge.staleness) * gauge.update_seconds;
      next_update += gauge.update_seconds;
    }
    if (time == next_poll) {
      samples.push_back({.seconds = time, .battery = shown});
      next_poll += dice.Between(0.7, 1.3) + (dice.Between(0, 1) < 0.01 ? 2 : 0);
    }
  }
  return samples;
}

}  // namespace seatrial
