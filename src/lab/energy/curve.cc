#include "lab/energy/curve.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace seatrial {
namespace {

constexpr size_t kFewestStretches = 8;
constexpr size_t kIdleBlocks = 4;
constexpr size_t kLoadBlocks = 8;

double SecondsOf(std::span<const Stretch> stretches) {
  double seconds = 0;
  for (const Stretch& stretch : stretches) seconds += stretch.period.seconds();
  return seconds;
}

// The mean power in each of `count` equal parts of the recorded time.
std::vector<double> Blocks(std::span<const Stretch> stretches, size_t count) {
  const double length = SecondsOf(stretches) / static_cast<double>(count);
  std::vector<double> blocks(count);
  size_t block = 0;
  double room = length;
  for (const Stretch& stretch : stretches) {
    double left = stretch.period.seconds();
    while (left > room && block + 1 < count) {
      blocks[block++] += stretch.watts * room / length;
      left -= room;
      room = length;
    }
    blocks[block] += stretch.watts * left / length;
    room -= left;
  }
  return blocks;
}

double Mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Measured<> CheckEnough(std::string_view name, std::span<const Stretch> stretches, Period period) {
  if (stretches.size() < kFewestStretches) {
    const auto count = static_cast<double>(std::max<size_t>(stretches.size(), 1));
    return RefuseAsTooShort(
        Format("The {} period has only {}", name, Counted(stretches.size(), "reading")),
        4 * kFewestStretches * period.seconds() / count);
  }
  if (const double share = SecondsOf(stretches) / period.seconds(); share < 0.5) {
    return Refuse("Readings cover only {:.0f}% of the {} period.", 100 * share, name);
  }
  return {};
}

// A load that drifts, as when it throttles, is measured no worse for that. So its noise is taken
// from neighbouring blocks, and its whole spread counts only for the time that has no readings.
Estimate LoadPower(std::span<const Stretch> stretches, Period period) {
  const std::vector<double> blocks = Blocks(stretches, kLoadBlocks);
  double squares = 0;
  for (size_t i = 1; i < blocks.size(); ++i) squares += std::pow(blocks[i] - blocks[i - 1], 2);
  const double noise = squares / (2 * (kLoadBlocks - 1) * kLoadBlocks);
  const double unseen = 1 - SecondsOf(stretches) / period.seconds();
  return {Mean(blocks), std::sqrt(noise + unseen * unseen * Variance(blocks)), 5};
}

}  // namespace

Measured<Draw> DrawOf(std::span<const Stretch> idle, std::span<const Stretch> load,
                      const EnergyRequest& request) {
  for (const Measured<>& check :
       {CheckEnough("idle", idle, request.idle), CheckEnough("load", load, request.load)}) {
    if (!check) return tl::unexpected(check.error());
  }
  // A background that wanders slowly does not average out. So each period's is taken to stray as
  // far as one idle block does, and further if the load is shorter than a block.
  const std::vector<double> blocks = Blocks(idle, kIdleBlocks);
  const double brevity = std::max(1.0, SecondsOf(idle) / kIdleBlocks / SecondsOf(load));
  return Draw{.idle = {.value = Mean(blocks)},
              .load = LoadPower(load, request.load),
              .wander = {0, std::sqrt((1 + brevity) * Variance(blocks)), kIdleBlocks - 1}};
}

}  // namespace seatrial
