#include <algorithm>
#include <cmath>
#include <numeric>

#include "lab/energy/curve.h"
#include "lab/energy/trace_table.h"

namespace seatrial {
namespace {

using Points = std::span<const TracePoint>;

// A reading at the very start or end could tell of either side.
Points Inside(Points points, Period period) {
  const auto first = std::ranges::upper_bound(points, period.start, {}, &TracePoint::seconds);
  return {first,
          std::ranges::lower_bound(first, points.end(), period.end, {}, &TracePoint::seconds)};
}

// Trapezoids between readings, but for gaps: pauses of over a twentieth of the period and ten
// times the usual. Readings that share a time count as their mean.
std::vector<Stretch> StretchesOf(Points points, Period period) {
  std::vector<Stretch> stretches;
  std::optional<TracePoint> before;
  for (size_t i = 0; i < points.size();) {
    TracePoint mean{points[i].seconds};
    double count = 0;
    for (; i < points.size() && points[i].seconds == mean.seconds; ++i) {
      mean.watts += (points[i].watts - mean.watts) / ++count;
    }
    if (before) {
      stretches.push_back(
          {{before->seconds, mean.seconds}, std::midpoint(before->watts, mean.watts)});
    }
    before = mean;
  }
  if (stretches.empty()) return stretches;
  std::vector<double> lengths;
  lengths.reserve(stretches.size());
  for (const Stretch& stretch : stretches) lengths.push_back(stretch.period.seconds());
  const auto middle = lengths.begin() + std::ssize(lengths) / 2;
  std::ranges::nth_element(lengths, middle);
  const double longest = std::max(10 * *middle, period.seconds() / 20);
  std::erase_if(stretches, [&](const Stretch& s) { return s.period.seconds() > longest; });
  return stretches;
}

// The first time at which a twentieth of the period flowed into the battery.
std::optional<double> ChargingAt(std::span<const Stretch> stretches, Period period,
                                 double load_watts) {
  double seconds = 0;
  double joules = 0;
  for (const Stretch& stretch : stretches) {
    seconds += stretch.period.seconds();
    joules += stretch.watts * stretch.period.seconds();
    if (seconds < period.seconds() / 20) continue;
    // A meter's offset can put a sleeping device just below zero.
    if (joules / seconds < -load_watts / 10) return stretch.period.end - seconds;
    seconds = joules = 0;
  }
  return std::nullopt;
}

Measured<Energy> EnergyOfTrace(std::vector<TracePoint> points, const EnergyRequest& request) {
  const Points loaded = Inside(points, request.load);
  double sum = 0;
  double volts = 0;
  for (const TracePoint& point : loaded) {
    sum += point.watts;
    volts += std::abs(point.volts.value_or(0)) / static_cast<double>(loaded.size());
  }
  if (sum < 0) {
    for (TracePoint& point : points) point.watts = -point.watts;
  }
  const std::vector<Stretch> idle = StretchesOf(Inside(points, request.idle), request.idle);
  const std::vector<Stretch> load = StretchesOf(loaded, request.load);
  const Measured<Draw> draw = DrawOf(idle, load, request);
  if (!draw) return tl::unexpected(draw.error());
  if (draw->load.value == 0) return Refuse("The trace shows no power under load.");
  for (const auto time : {ChargingAt(idle, request.idle, draw->load.value),
                          ChargingAt(load, request.load, draw->load.value)}) {
    if (time) return Refuse("Power flows the other way at {:.0f} s, as when charging.", *time);
  }

  Energy energy = EnergyOf(*draw, request);
  if (sum < 0) energy.notes.emplace_back("The trace was read as negative in discharge.");
  for (const auto& [name, stretches, period] :
       {std::tuple("idle", std::span(idle), request.idle),
        std::tuple("load", std::span(load), request.load)}) {
    double unseen = 1;
    for (const Stretch& stretch : stretches) unseen -= stretch.period.seconds() / period.seconds();
    if (unseen < 0.05) continue;
    energy.notes.push_back(
        Format("{:.0f}% of the {} period has no readings, and is taken to be like the rest.",
               100 * unseen, name));
  }
  if (request.capacity_mah && volts > 0) {
    energy.battery = ShareOfBattery(*draw, *request.capacity_mah, volts, request.capacity_doubt);
  } else if (request.capacity_mah) {
    energy.notes.emplace_back("A share of the battery needs a voltage, and none is known.");
  }
  return energy;
}

}  // namespace

Result<EnergyReading> EnergyFromPowerTrace(std::string_view csv, const EnergyRequest& request) {
  SEATRIAL_TRY(CheckRequest(request));
  SEATRIAL_ASSIGN(std::vector<TracePoint> points, ParsePowerTrace(csv, request));
  const Period recorded{points.front().seconds, points.back().seconds};
  const double spacing = recorded.seconds() / static_cast<double>(points.size());
  SEATRIAL_TRY(CheckRecorded(request, recorded, 2 * spacing));
  return ReadingOf("power_trace", EnergyOfTrace(std::move(points), request));
}

}  // namespace seatrial
