#include "lab/soak/findings.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "lab/energy/gauge.h"
#include "stats/quantile.h"

namespace seatrial {
namespace {

constexpr double kHeldShare = 0.98;
constexpr double kWarmingCelsius = 0.3;  // From one sixth of the load to the next.
constexpr double kLargestClockGap = 2;

SoakHeat FindHeat(const SoakRecord& record) {
  SoakHeat heat;
  if (const auto before = SamplesIn(record, -1, record.load.start); !before.empty())
    heat.status_before = before.back().thermal.status;
  // The sample just after the load counts too, as heat lags.
  const auto samples = SamplesIn(record, record.load.start, HUGE_VAL);
  size_t missing = 0;
  for (const SensorSample& sample : samples) {
    heat.worst_status = std::max(heat.worst_status, sample.thermal.status);
    missing += sample.thermal.status ? 0 : 1;
  }
  heat.has_gaps = 10 * missing > samples.size();

  const std::vector<LoadStretch> sixths = CutLoad(record, 6);
  if (sixths.size() < 2) return heat;
  const auto celsius =
      sixths.back().skin_celsius ? &LoadStretch::skin_celsius : &LoadStretch::battery_celsius;
  const std::optional<double> earlier = sixths[sixths.size() - 2].*celsius;
  heat.still_warming = earlier && sixths.back().*celsius >= *earlier + kWarmingCelsius;
  return heat;
}

EnergyReading Refused(std::string source, std::string why) {
  return {.source = std::move(source), .refusal = std::move(why)};
}

bool IsPowered(const SoakRecord& record) {
  return std::ranges::any_of(record.samples, [](auto& sample) {
    return sample.power.battery && sample.power.battery->powered;
  });
}

// Fills in what a meter cannot know from what the battery said, and returns any notes on that.
std::vector<std::string> DescribeBattery(const SoakRecord& record, EnergyRequest& request) {
  std::vector<std::string> notes;
  std::vector<double> volts;
  for (const SensorSample& sample : SamplesIn(record, record.load.start, HUGE_VAL)) {
    const std::optional<Battery>& battery = sample.power.battery;
    if (!battery) continue;
    if (const int mv = battery->millivolts.value_or(0); IsVoltage(mv)) volts.push_back(mv / 1000.0);
    for (const double unit : {kMicroampHour, kMilliampHour}) {
      if (request.capacity_mah) break;
      if (const std::optional<Capacity> capacity = CapacityOf(*battery, unit, notes)) {
        request.capacity_mah = capacity->mah;
        request.capacity_doubt = capacity->doubt;
      }
    }
  }
  if (!volts.empty()) request.volts = Median(std::move(volts));
  return notes;
}

Result<EnergyReading> ReadTrace(std::string_view csv, const SoakRecord& record,
                                EnergyRequest request) {
  // The meter may then be on the cable, whose voltage and power are not the battery's.
  const bool powered = IsPowered(record);
  std::vector<std::string> notes;
  if (powered) {
    notes = {"The device was charging or on a cable, so this is no share of its battery."};
  } else {
    notes = DescribeBattery(record, request);
  }
  Result<EnergyReading> reading = EnergyFromPowerTrace(csv, request);
  if (!reading && request.capacity_mah) {
    // The fault may be in a voltage column that only the share needs.
    request.capacity_mah.reset();
    notes = {Format("There is no share of the battery: {}.", reading.error().message)};
    if (auto without_share = EnergyFromPowerTrace(csv, request)) reading = std::move(without_share);
  }
  if (!reading || !reading->energy) return reading;
  if (powered) reading->energy->battery.reset();
  std::ranges::move(notes, std::back_inserter(reading->energy->notes));
  return reading;
}

void AddEnergy(const SoakRecord& record, const EnergyOptions& options, SoakFindings& findings) {
  if (!record.idle) return;
  std::vector<PowerSample> samples;
  samples.reserve(record.samples.size());
  for (const SensorSample& sample : record.samples) samples.push_back(sample.power);
  std::vector<EnergyReading>& readings = findings.energy;
  const EnergyRequest& request =
      findings.request.emplace(EnergyRequest{{record.idle->start, record.idle->end},
                                             {record.load.start, record.load.end},
                                             findings.whole.runs,
                                             options.capacity_mah});
  const auto add = [&](const char* source, Result<EnergyReading> reading) {
    readings.push_back(reading ? std::move(*reading) : Refused(source, reading.error().message));
    return reading.has_value();
  };
  if (!record.batterystats.empty()) {
    add("batterystats", EnergyFromBatterystats(record.batterystats, request));
  } else if (auto counter = EnergyFromChargeCounter(samples, request)) {
    readings.push_back(std::move(*counter));
  }
  if (auto rapl = EnergyFromRapl(samples, request)) readings.push_back(std::move(*rapl));
  if (options.power_trace) {
    findings.trace_is_bad =
        !add("power_trace", options.power_trace->and_then([&](const std::string& csv) {
          return ReadTrace(csv, record, OnWallClock(request, record));
        }));
  }
  if (std::abs(record.clock_gap) <= kLargestClockGap) return;
  for (EnergyReading& reading : readings) {
    reading = Refused(reading.source,
                      Format("The device slept, or its clock was set, by {:.0f} s. Keep it awake.",
                             std::abs(record.clock_gap)));
  }
}

}  // namespace

const Energy::Battery* SoakFindings::battery() const {
  const auto width = [](const Energy::Battery& b) { return b.interval.high - b.interval.low; };
  const Energy::Battery* best = nullptr;
  for (const EnergyReading& reading : energy) {
    if (!reading.energy || !reading.energy->battery) continue;
    const Energy::Battery& figure = *reading.energy->battery;
    if (best == nullptr || width(figure) < width(*best)) best = &figure;
  }
  return best;
}

EnergyRequest OnWallClock(EnergyRequest request, const SoakRecord& record) {
  for (Period* period : {&request.idle, &request.load}) {
    period->start += record.began;
    period->end += record.began;
  }
  return request;
}

SoakFindings ExamineSoak(const SoakRecord& record, const SoakPlan& plan,
                         const EnergyOptions& options) {
  SoakFindings findings{StretchOf(record, 0, record.slices.size()), FindTrend(record),
                        FindHeat(record)};
  if (plan.fps) {
    const double lowest = std::min(findings.whole.rate(), CutLoad(record, 3).back().rate());
    findings.held_fps = lowest >= kHeldShare * *plan.fps;
  }
  AddEnergy(record, options, findings);
  if (record.batterystats.empty() && IsPowered(record) &&
      std::ranges::count(findings.energy, "charge_counter", &EnergyReading::source) == 0) {
    findings.energy.push_back(
        Refused("charge_counter",
                "The device was charging or on a cable; unplug it, and use wireless adb."));
  }
  return findings;
}

Ratio JankOf(const FrameStats& frames) {
  constexpr double kZ = 1.959964;
  const auto count = static_cast<double>(frames.frames);
  const double share = std::clamp(static_cast<double>(frames.janky) / count, 0.0, 1.0);
  const double centre = (count * share + kZ * kZ / 2) / (count + kZ * kZ);
  const double margin =
      kZ * std::sqrt(count * share * (1 - share) + kZ * kZ / 4) / (count + kZ * kZ);
  return {share,
          {std::clamp(centre - margin, 0.0, share), std::clamp(centre + margin, share, 1.0)}};
}

}  // namespace seatrial
