#include "lab/energy/gauge.h"

#include <algorithm>
#include <cmath>

namespace seatrial {
namespace {

// From a watch to a laptop. The ends are under 1000 times apart, so that only one unit fits.
bool IsCapacity(double mah) { return mah >= 100 && mah <= 50'000; }
bool IsPower(double watts) { return watts >= 0.01 && watts <= 200; }

// In counts. A low level is too coarse to divide by.
std::optional<double> ChargeWhenFull(const Battery& battery, int least_percent) {
  if (!battery.raw_charge || battery.percent.value_or(0) < least_percent) return std::nullopt;
  return std::abs(static_cast<double>(*battery.raw_charge)) * 100 / battery.percent.value_or(100);
}

}  // namespace

Measured<double> CounterUnit(const Battery& battery, double counts_a_second, double volts) {
  std::vector<double> units = {kMicroampHour, kMilliampHour};
  const double full = ChargeWhenFull(battery, 1)
                          .value_or(std::abs(static_cast<double>(battery.raw_charge.value_or(0))));
  const auto holds_a_battery = [&](double unit) { return IsCapacity(full * unit); };
  // A counter that starts from an arbitrary value fits neither.
  if (const auto fit = std::ranges::find_if(units, holds_a_battery); fit != units.end()) {
    units = {*fit};
  }
  std::erase_if(units, [&](double unit) { return !IsPower(Watts(counts_a_second * unit, volts)); });
  if (units.size() == 1) return units[0];
  return Refuse(
      "The charge counter's unit is unclear: it reads {}, and the load drew {:.3g} W if that is "
      "uAh or {:.3g} W if it is mAh.",
      battery.raw_charge.value_or(0), Watts(counts_a_second * kMicroampHour, volts),
      Watts(counts_a_second, volts));
}

std::optional<Capacity> CapacityOf(const Battery& battery, double counter_unit,
                                   std::vector<std::string>& notes) {
  for (const double unit : {kMicroampHour, kMilliampHour}) {
    const double mah = static_cast<double>(battery.raw_capacity.value_or(0)) * unit;
    if (IsCapacity(mah)) return Capacity{mah};
  }
  const double mah = ChargeWhenFull(battery, 20).value_or(0) * counter_unit;
  if (!IsCapacity(mah)) return std::nullopt;
  notes.emplace_back("The battery gives no capacity, so it is its charge over its level.");
  return Capacity{mah, 0.05};
}

std::optional<std::string> CurrentNote(double raw_current, double counter_milliamps) {
  constexpr double kAgreement = 1.3;
  if (raw_current == 0) return std::nullopt;
  const double ratio = std::abs(raw_current) / counter_milliamps;
  const bool in_milliamps = ratio < std::sqrt(1000.0);
  const double measured = in_milliamps ? ratio : ratio / 1000;
  if (measured > kAgreement || measured < 1 / kAgreement) {
    return Format(
        "Read as {}, the battery's current is {:.2g} times the counter's, so one of them is wrong. "
        "The figure is the counter's.",
        in_milliamps ? "mA" : "uA", measured);
  }
  if (!in_milliamps && raw_current < 0) return std::nullopt;
  return Format("The battery's current agrees with the counter once read as {}, {} in discharge.",
                in_milliamps ? "mA" : "uA", raw_current < 0 ? "negative" : "positive");
}

}  // namespace seatrial
