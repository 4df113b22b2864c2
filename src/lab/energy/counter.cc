#include "lab/energy/counter.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "lab/energy/draw.h"

namespace seatrial {
namespace {

constexpr size_t kBlocks = 4;
// How far the rate before the first change and after the last is taken to be from the rest.
constexpr double kLeastUnseenDoubt = 0.05;

double Square(double x) { return x * x; }

double Median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

double Rate(const CounterChange& from, const CounterChange& to) {
  return (to.value - from.value) / (to.time() - from.time());
}

// A step need not be a whole number of counts: 488.28 uAh shows as moves of 488 and 489.
double StepOf(std::span<const double> moves) {
  constexpr double kLeastFractionalStep = 100;
  int64_t divisor = 0;
  for (const double move : moves) divisor = std::gcd(divisor, std::llround(move));
  const double least = std::ranges::min(moves);
  const double finest = std::max(kLeastFractionalStep, static_cast<double>(divisor));
  for (int parts = 1; parts <= 64 && least / parts > finest; ++parts) {
    const double step = least / parts;
    const auto fits = [&](double move) {
      return std::abs(std::remainder(move, step)) <= 1 + move / least;
    };
    if (std::ranges::all_of(moves, fits)) return step;
  }
  return static_cast<double>(divisor);
}

// Of the true count at a change's time(), about the value shown.
double GrainVariance(const CounterChange& change, double rate, CounterGrain grain) {
  const double overshoot =
      change.move > 1.5 * grain.step ? grain.step : std::min(grain.step, rate * grain.lag);
  return (Square(overshoot) + Square(rate * (change.latest - change.earliest))) / 12;
}

// The same as seen: from how far each change lies off the line between its neighbours. It shows a
// gauge that is staler at some updates than at others.
double SeenVariance(CounterChanges changes) {
  if (changes.size() < 3) return 0;
  double sum = 0;
  for (size_t i = 1; i + 1 < changes.size(); ++i) {
    const CounterChange& before = changes[i - 1];
    const CounterChange& after = changes[i + 1];
    const double along = (changes[i].time() - before.time()) / (after.time() - before.time());
    const double off = changes[i].value - std::lerp(before.value, after.value, along);
    sum += Square(off) / (1 + Square(along) + Square(1 - along));
  }
  return sum / static_cast<double>(changes.size() - 2);
}

double Unsteadiness(CounterChanges changes, double rate, CounterGrain grain) {
  const size_t blocks = std::min(kBlocks, changes.size() - 1);
  if (blocks < 2) return 0;
  std::vector<double> rates;
  double explained = 0;
  for (size_t i = 0; i < blocks; ++i) {
    const CounterChange& from = changes[i * (changes.size() - 1) / blocks];
    const CounterChange& to = changes[(i + 1) * (changes.size() - 1) / blocks];
    rates.push_back(Rate(from, to));
    explained += (GrainVariance(from, rate, grain) + GrainVariance(to, rate, grain)) /
                 Square(to.time() - from.time());
  }
  // Twice, or chance alone would pass for unsteadiness about half the time.
  return std::max(0.0, Variance(rates) - 2 * explained / static_cast<double>(blocks));
}

CounterRate BetweenChanges(CounterChanges changes, Period period, CounterGrain grain) {
  const double seconds = changes.back().time() - changes.front().time();
  const double rate = Rate(changes.front(), changes.back());
  const double ends = std::max(
      GrainVariance(changes.front(), rate, grain) + GrainVariance(changes.back(), rate, grain),
      2 * SeenVariance(changes));
  const double unsteadiness = Unsteadiness(changes, rate, grain);
  const double unseen = Square(1 - seconds / period.seconds()) *
                        std::max(unsteadiness, Square(kLeastUnseenDoubt * rate));
  Estimate mean = KnownError(std::sqrt(ends / Square(seconds) + unseen));
  mean.value = rate;
  return {mean, unsteadiness};
}

// What the rate must lie within, even with no change at all. It counts from one lag into the
// period, since until then the counter may tell of what came before.
std::optional<Interval> Bounds(CounterChanges changes, Period period, CounterGrain grain) {
  const double shortest = period.seconds() - 2 * grain.lag;
  if (shortest < grain.lag) return std::nullopt;
  double moved = 0;
  for (const CounterChange& change : changes) {
    if (change.latest > period.start + grain.lag) moved += change.move;
  }
  return Interval{std::max(0.0, moved - grain.step) / period.seconds(),
                  (std::max(0.0, moved) + grain.step) / shortest};
}

// The same with no trust in silence: all that showed up to the first change after the period may
// have been drawn within it.
Interval LooseBounds(CounterChanges all, CounterChanges changes, Period period, double step) {
  const auto after = static_cast<size_t>(changes.data() - all.data()) + changes.size();
  const double least = changes.empty() ? 0 : changes.back().value - changes.front().value;
  const double most = least + (changes.empty() ? 0 : changes.front().move) +
                      (after < all.size() ? std::abs(all[after].move) : 0);
  return {std::max(0.0, least - step) / period.seconds(),
          (std::max(0.0, most) + step) / period.seconds()};
}

}  // namespace

CounterChanges During(CounterChanges changes, Period period) {
  const auto first = std::ranges::lower_bound(changes, period.start, {}, &CounterChange::earliest);
  return {first,
          std::ranges::upper_bound(first, changes.end(), period.end, {}, &CounterChange::latest)};
}

CounterGrain GrainOf(CounterChanges idle, CounterChanges load) {
  std::vector<double> moves;
  for (const CounterChanges changes : {idle, load}) {
    for (const CounterChange& change : changes) moves.push_back(std::abs(change.move));
  }
  std::vector<double> gaps;
  for (size_t i = 1; i < load.size(); ++i) gaps.push_back(load[i].time() - load[i - 1].time());
  return {StepOf(moves), Median(std::move(gaps))};
}

double TypicalRate(CounterChanges changes) {
  std::vector<double> rates;
  for (size_t i = 1; i < changes.size(); ++i) rates.push_back(Rate(changes[i - 1], changes[i]));
  return Median(std::move(rates));
}

std::optional<CounterRate> RateOf(CounterChanges all, Period period, CounterGrain grain) {
  const CounterChanges changes = During(all, period);
  const std::optional<Interval> bounds = grain.skips_updates
                                             ? LooseBounds(all, changes, period, grain.step)
                                             : Bounds(changes, period, grain);
  std::optional<CounterRate> rate;
  if (changes.size() >= 2) rate = BetweenChanges(changes, period, grain);
  if (!bounds || (rate && bounds->low <= rate->mean.value && rate->mean.value <= bounds->high)) {
    return rate;
  }
  // Too few changes, or they bunch in a part of the period that is unlike the rest.
  Estimate mean = KnownError((bounds->high - bounds->low) / std::sqrt(12.0));
  mean.value = std::midpoint(bounds->low, bounds->high);
  return CounterRate{mean, rate ? rate->unsteadiness + Square(rate->mean.value - mean.value) : 0};
}

}  // namespace seatrial
