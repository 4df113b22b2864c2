#include "lab/energy/discharge.h"

#include <algorithm>
#include <cmath>

#include "lab/energy/counter.h"
#include "lab/energy/gauge.h"

namespace seatrial {
namespace {

constexpr double kFewestSteps = 10;
constexpr double kAdvisedSteps = 30;
constexpr double kAdvisedUpdates = 8;
// A counter that is still for this long under load is stuck rather than slow.
constexpr double kStuckSeconds = 900;
// The background's mean over a period is taken to vary by this share, however steady it looked.
constexpr double kLeastWander = 0.03;
// Android records a voltage only once it has moved by some 20 mV.
constexpr double kLeastVoltsError = 0.012;

struct Moment {
  double seconds;
  const Battery* battery;
};

// The moments within `period`, after the one whose state still held at its start.
std::span<const Moment> Covering(std::span<const Moment> moments, Period period) {
  auto first = std::ranges::upper_bound(moments, period.start, {}, &Moment::seconds);
  if (first != moments.begin()) --first;
  return {first,
          std::ranges::lower_bound(first + 1, moments.end(), period.end, {}, &Moment::seconds)};
}

// The mean over time of a field that holds until the next moment. Its standard error is half of
// its spread: a current that moves with the voltage shifts their product by less.
template <typename T>
std::optional<Estimate> MeanOf(std::optional<T> Battery::* field, std::span<const Moment> all,
                               Period period) {
  const std::span<const Moment> moments = Covering(all, period);
  double seconds = 0;
  double sum = 0;
  double squares = 0;
  for (size_t i = 0; i < moments.size(); ++i) {
    const std::optional<T>& reading = moments[i].battery->*field;
    if (!reading) continue;
    const auto value = static_cast<double>(*reading);
    const double held = (i + 1 < moments.size() ? moments[i + 1].seconds : period.end) -
                        std::max(moments[i].seconds, period.start);
    seconds += held;
    sum += held * value;
    squares += held * value * value;
  }
  if (seconds <= 0) return std::nullopt;
  const double mean = sum / seconds;
  Estimate estimate = KnownError(std::sqrt(std::max(0.0, squares / seconds - mean * mean)) / 2);
  estimate.value = mean;
  return estimate;
}

std::vector<CounterChange> ChangesOf(std::span<const Moment> moments, BatteryRecord record) {
  std::vector<CounterChange> changes;
  std::optional<double> shown;
  double shown_at = 0;
  for (const auto& [seconds, battery] : moments) {
    if (!battery->raw_charge || (shown && seconds <= shown_at)) continue;
    const auto value = static_cast<double>(*battery->raw_charge);
    if (shown && value != *shown) {
      const double earliest = record == BatteryRecord::kPolled ? shown_at : seconds;
      changes.push_back({earliest, seconds, value, value - *shown});
    }
    if (!shown || value != *shown || record == BatteryRecord::kPolled) shown_at = seconds;
    shown = value;
  }
  return changes;
}

tl::unexpected<Refusal> RefuseAsStill(size_t changes, double seconds) {
  const std::string cause = Format("The charge counter {} in {:.0f} s under load",
                                   changes == 0 ? "stood still" : "moved only once", seconds);
  if (changes == 0 && seconds >= kStuckSeconds) return Refuse("{}, so it is not counting.", cause);
  // Nothing is known of its pace but that it is slow.
  return RefuseAsTooShort(cause, std::max(300.0, kAdvisedUpdates * seconds));
}

// A gauge that recalibrates moves backwards, or faster than the device could draw.
Measured<> CheckNoJump(CounterChanges changes, CounterGrain grain, double fastest, double unit) {
  for (size_t i = 1; i < changes.size(); ++i) {
    const CounterChange& change = changes[i];
    const double seconds = std::max(grain.lag, change.latest - changes[i - 1].earliest);
    if (change.move < -1.5 * grain.step || change.move > 2 * grain.step + fastest * seconds) {
      return Refuse(
          "The charge counter jumped by {:.4g} mAh at {:.0f} s, as when a gauge recalibrates; "
          "measure again.",
          std::abs(change.move) * unit, change.latest);
    }
  }
  return {};
}

// A pause is harmless if the counter then catches up.
Measured<> CheckNoStall(CounterChanges load, Period period, CounterGrain grain) {
  const double longest = std::max(8 * grain.lag, grain.skips_updates ? 300.0 : 60.0);
  const double typical = TypicalRate(load);
  for (size_t i = 0; i <= load.size(); ++i) {
    const double from = i == 0 ? period.start : load[i - 1].latest;
    const double seconds = (i == load.size() ? period.end : load[i].earliest) - from;
    const bool caught_up = i < load.size() && load[i].move > typical * seconds / 4;
    if (seconds > longest && !caught_up) {
      return Refuse("The charge counter stood still for {:.0f} s under load, from {:.0f} s.",
                    seconds, from);
    }
  }
  return {};
}

// The counter's side of the work, before any unit is known.
struct Counting {
  bool rose = false;
  CounterGrain grain;
  CounterChanges idle_changes;
  CounterChanges load_changes;
  CounterRate idle;
  CounterRate load;
};

// Turns `changes` so that they rise with the charge drawn.
Measured<Counting> Count(std::vector<CounterChange>& changes, BatteryRecord record,
                         const EnergyRequest& request) {
  Counting counting{.idle_changes = During(changes, request.idle),
                    .load_changes = During(changes, request.load)};
  const CounterChanges load = counting.load_changes;
  if (load.size() < 2) return RefuseAsStill(load.size(), request.load.seconds());
  counting.rose = TypicalRate(load) > 0;
  if (!counting.rose) {
    for (CounterChange& change : changes) {
      change.value = -change.value;
      change.move = -change.move;
    }
  }
  counting.grain = GrainOf(counting.idle_changes, load);
  counting.grain.skips_updates = record == BatteryRecord::kHistory;
  const CounterGrain grain = counting.grain;
  const double needed =
      std::max(kAdvisedSteps * grain.step / TypicalRate(load), kAdvisedUpdates * grain.lag);
  double steps = 0;
  for (const CounterChange& change : load) steps += std::round(std::abs(change.move) / grain.step);
  if (steps < kFewestSteps) {
    return RefuseAsTooShort(Format("The charge counter moved only {:.0f} steps under load", steps),
                            std::max(needed, request.load.seconds() * kAdvisedSteps / steps));
  }
  const auto idle_rate = RateOf(changes, request.idle, grain);
  const auto load_rate = RateOf(changes, request.load, grain);
  if (!idle_rate || !load_rate) {
    return RefuseAsTooShort(
        Format("The idle period is too short for a counter that moves every {:.0f} s", grain.lag),
        needed);
  }
  counting.idle = *idle_rate;
  counting.load = *load_rate;
  return counting;
}

Estimate Power(const Estimate& rate, double unit, const Estimate& millivolts) {
  const double volts = millivolts.value / 1000;
  const double volts_error = std::hypot(kLeastVoltsError, millivolts.standard_error / 1000);
  return Watts(unit, volts) * rate + KnownError(std::abs(Watts(rate.value * unit, volts_error)));
}

// Each period's background strays from the usual as far as the idle quarters did, and a bit more.
Estimate Wander(const CounterRate& idle) {
  return KnownError(std::sqrt(2.0) * kLeastWander * std::abs(idle.mean.value)) +
         Estimate{0, std::sqrt(2 * idle.unsteadiness), 3};
}

}  // namespace

Measured<Energy> EnergyOfDischarge(std::span<const PowerSample> samples, BatteryRecord record,
                                   const EnergyRequest& request) {
  std::vector<Moment> moments;
  for (const PowerSample& sample : samples) {
    if (sample.battery) moments.push_back({sample.seconds, &*sample.battery});
  }
  for (const Period period : {request.idle, request.load}) {
    for (const auto& [seconds, battery] : Covering(moments, period)) {
      if (!battery->powered) continue;
      return Refuse(
          "The device was charging or on a cable at {:.0f} s; unplug it, and use wireless adb.",
          std::max(seconds, period.start));
    }
  }
  const auto idle_millivolts = MeanOf(&Battery::millivolts, moments, request.idle);
  const auto load_millivolts = MeanOf(&Battery::millivolts, moments, request.load);
  if (!idle_millivolts || !load_millivolts || !IsVoltage(idle_millivolts->value) ||
      !IsVoltage(load_millivolts->value)) {
    return Refuse("The battery gives no voltage from 2 to 25 V, so its charge is no energy.");
  }
  const double volts = load_millivolts->value / 1000;

  std::vector<CounterChange> changes = ChangesOf(moments, record);
  const Measured<Counting> counting = Count(changes, record, request);
  if (!counting) return tl::unexpected(counting.error());
  const std::span<const Moment> loaded = Covering(moments, request.load);
  const auto counted = std::ranges::find_if(
      loaded, [](const Moment& moment) { return moment.battery->raw_charge.has_value(); });
  const Battery& battery = *counted->battery;
  if (counting->rose && (loaded.back().battery->percent > battery.percent ||
                         counting->load.mean.value <= counting->idle.mean.value)) {
    return Refuse("The charge counter rose as if charging, though no charger was reported.");
  }
  const double typical = TypicalRate(counting->load_changes);
  const Measured<double> unit = CounterUnit(battery, typical, volts);
  if (!unit) return tl::unexpected(unit.error());
  constexpr double kBurstWatts = 10;
  const double fastest = std::max(4 * typical, kBurstWatts / Watts(*unit, volts));
  for (const Measured<>& check :
       {CheckNoJump(counting->idle_changes, counting->grain, fastest, *unit),
        CheckNoJump(counting->load_changes, counting->grain, fastest, *unit),
        CheckNoStall(counting->load_changes, request.load, counting->grain)}) {
    if (!check) return tl::unexpected(check.error());
  }

  const Draw draw{Power(counting->idle.mean, *unit, *idle_millivolts),
                  Power(counting->load.mean, *unit, *load_millivolts),
                  Watts(*unit, volts) * Wander(counting->idle)};
  Energy energy = EnergyOf(draw, request);
  std::vector<std::string>& notes = energy.notes;
  if (*unit != (record == BatteryRecord::kPolled ? kMicroampHour : kMilliampHour)) {
    notes.push_back(Format("The charge counter was read as {}, the only unit that fits its values.",
                           *unit == kMilliampHour ? "mAh" : "uAh"));
  }
  if (counting->rose) notes.emplace_back("The charge counter was read as rising in discharge.");
  if (const auto current = MeanOf(&Battery::raw_current, moments, request.load)) {
    const auto note = CurrentNote(current->value, counting->load.mean.value * *unit * 3600);
    if (note) notes.push_back(*note);
  }
  if (counting->idle_changes.size() < 2) {
    notes.emplace_back(
        "The charge counter barely moved while idle, so idle power is only bounded.");
  }
  const std::optional<Capacity> capacity =
      request.capacity_mah ? Capacity{*request.capacity_mah} : CapacityOf(battery, *unit, notes);
  if (capacity) energy.battery = ShareOfBattery(draw, capacity->mah, volts, capacity->doubt);
  return energy;
}

std::optional<EnergyReading> EnergyFromChargeCounter(std::span<const PowerSample> samples,
                                                     const EnergyRequest& request) {
  std::optional<Period> recorded;
  for (const PowerSample& sample : samples) {
    // A phone with no counter shows zero.
    if (!sample.battery || sample.battery->raw_charge.value_or(0) == 0) continue;
    recorded = {recorded ? recorded->start : sample.seconds, sample.seconds};
  }
  if (!recorded) return std::nullopt;
  const Result<> sound =
      CheckRequest(request).and_then([&] { return CheckRecorded(request, *recorded, 5); });
  if (!sound) return ReadingOf("charge_counter", Refuse("No figure: {}.", sound.error().message));
  return ReadingOf("charge_counter", EnergyOfDischarge(samples, BatteryRecord::kPolled, request));
}

}  // namespace seatrial
