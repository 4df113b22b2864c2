#include "lab/energy/draw.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace seatrial {

tl::unexpected<Refusal> RefuseAsTooShort(std::string_view cause, double seconds_needed) {
  const double unit = seconds_needed > 120 ? 60 : 10;
  const double rounded = std::ceil(seconds_needed / unit) * unit;
  return tl::unexpected(
      Refusal{Format("{}; make each period at least {:.0f} s long.", cause, rounded), rounded});
}

EnergyReading ReadingOf(std::string source, Measured<Energy> energy) {
  if (energy) return {.source = std::move(source), .energy = std::move(*energy)};
  return {.source = std::move(source),
          .refusal = std::move(energy.error().sentence),
          .seconds_needed = energy.error().seconds_needed};
}

Result<> CheckRequest(const EnergyRequest& request) {
  if (!(request.idle.seconds() > 0)) return BadInput("the idle period has no length");
  if (!(request.load.seconds() > 0)) return BadInput("the load period has no length");
  if (request.idle.start < request.load.end && request.load.start < request.idle.end) {
    return BadInput("the idle and load periods overlap");
  }
  if (request.inferences < 1) return BadInput("no inference ran under load");
  return {};
}

Result<> CheckRecorded(const EnergyRequest& request, Period recorded, double slack) {
  for (const auto& [name, period] : {std::pair("idle", request.idle), {"load", request.load}}) {
    const double margin = std::max(slack, period.seconds() / 10);
    const bool overlaps = period.start < recorded.end && recorded.start < period.end;
    if (!overlaps || period.start < recorded.start - margin || period.end > recorded.end + margin) {
      return BadInput("the {} period is {:.13g}-{:.13g} s, but the record covers {:.13g}-{:.13g} s",
                      name, period.start, period.end, recorded.start, recorded.end);
    }
  }
  return {};
}

Estimate KnownError(double standard_error) {
  return {.standard_error = standard_error, .degrees_of_freedom = 1000};
}

double Variance(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return squares / (count - 1);
}

Energy EnergyOf(const Draw& draw, const EnergyRequest& request) {
  const Estimate millijoules =
      1000 * request.load.seconds() / static_cast<double>(request.inferences) * draw.added();
  Energy energy{.millijoules = millijoules.value,
                .interval = millijoules.interval(),
                .idle_watts = draw.idle.value,
                .load_watts = draw.load.value};
  if (energy.interval.high < 0) {
    energy.notes.emplace_back(
        "The load drew less than idle: something else ran while idle, or the periods are swapped.");
  } else if (energy.interval.low <= 0) {
    energy.notes.emplace_back("The interval includes zero: the load cannot be told from idle.");
  }
  return energy;
}

Energy::Battery ShareOfBattery(const Draw& draw, double capacity_mah, double volts, double doubt) {
  Estimate share = 1000 / (capacity_mah * volts) * draw.added();
  share = share + KnownError(doubt * std::abs(share.value));
  return {capacity_mah, volts, share.value, share.interval()};
}

}  // namespace seatrial
