#include "lab/energy/counter.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "lab/energy/draw.h"

namespace seatrial {
namespace {

constexpr size_t kBlocks = 4;
constexpr double kSlowShare = 0.7;  // Of a step an update.
// How far the rate before the first change and after the last is taken to be from the rest.
constexpr double kLeastUnseenDoubt = 0.05;

double Square(double x) { return x * x; }

// Always one of the values, unlike Median.
double UpperMedian(std::vector<double> values) {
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

// How far the true count may be past the value that a change shows.
double Overshoot(const CounterChange& change, double rate, CounterGrain grain) {
  return change.move > 1.5 * grain.step ? grain.step : std::min(grain.step, rate * grain.lag);
}

// What was drawn between the polls on either side of it.
double Blur(const CounterChange& change, double rate) {
  return rate * (change.latest - change.earliest);
}

// Of the true count at a change's time().
double GrainVariance(const CounterChange& change, double rate, CounterGrain grain) {
  return (Square(Overshoot(change, rate, grain)) + Square(Blur(change, rate))) / 12;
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
  double squares = 0;
  for (size_t i = 0; i < blocks; ++i) {
    const CounterChange& from = changes[i * (changes.size() - 1) / blocks];
    const CounterChange& to = changes[(i + 1) * (changes.size() - 1) / blocks];
    const double seconds = to.time() - from.time();
    // Nearly the worst case: steps and updates beat against each other, and often reach it.
    const double explained =
        0.8 * std::hypot(std::max(Overshoot(from, rate, grain), Overshoot(to, rate, grain)),
                         std::midpoint(Blur(from, rate), Blur(to, rate)));
    const double excess = std::abs(to.value - from.value - rate * seconds) - explained;
    squares += Square(std::max(0.0, excess)) / seconds;
  }
  const auto count = static_cast<double>(blocks);
  return squares / (changes.back().time() - changes.front().time()) * count / (count - 1);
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

// What the rate must lie within, even with no change at all. Nothing if it has no ceiling.
std::optional<Interval> Bounds(CounterChanges all, Period period, CounterGrain grain) {
  const CounterChanges changes = During(all, period);
  const double within = changes.empty() ? 0 : changes.back().value - changes.front().value;
  Interval bounds{std::max(0.0, within - grain.step) / period.seconds(), HUGE_VAL};
  const auto cap = [&](double moved, double seconds) {
    bounds.high = std::min(bounds.high, (std::max(0.0, moved) + grain.step) / seconds);
  };
  // No more was drawn than had shown by the first change after the period.
  const auto first = std::ranges::lower_bound(all, period.start, {}, &CounterChange::latest);
  const auto after = std::ranges::lower_bound(all, period.end, {}, &CounterChange::earliest);
  double moved = 0;
  for (auto change = first; change < after; ++change) moved += change->move;
  if (after != all.end()) {
    cap(moved + std::abs(after->move), period.seconds());
  } else if (grain.skips_updates) {
    cap(moved, period.seconds());
  }
  // One lag into the period, the counter no longer tells of what came before.
  if (!grain.skips_updates && period.seconds() > 2 * grain.lag) {
    double fresh = 0;
    for (const CounterChange& change : changes) {
      if (change.latest > period.start + grain.lag) fresh += change.move;
    }
    cap(fresh, period.seconds() - 2 * grain.lag);
    bounds.low = std::max(bounds.low, (fresh - grain.step) / period.seconds());
  }
  if (std::isinf(bounds.high)) return std::nullopt;
  return bounds;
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
  return {StepOf(moves), UpperMedian(std::move(gaps))};
}

double TypicalRate(CounterChanges changes) {
  std::vector<double> rates;
  for (size_t i = 1; i < changes.size(); ++i) rates.push_back(Rate(changes[i - 1], changes[i]));
  return UpperMedian(std::move(rates));
}

std::optional<CounterRate> RateOf(CounterChanges all, Period period, CounterGrain grain) {
  CounterChanges changes = During(all, period);
  // An early change may be the doing of a heavier draw before the period. That matters where the
  // period's own draw is under a step an update, as changes are then taken to be sharp.
  if (changes.size() >= 2 && changes[0].earliest < period.start + grain.lag) {
    const double rate = (changes.back().value - changes[0].value) / period.seconds();
    if (rate * grain.lag < kSlowShare * grain.step) changes = changes.subspan(1);
  }
  std::optional<CounterRate> rate;
  if (changes.size() >= 2) rate = BetweenChanges(changes, period, grain);
  if (!rate && period.seconds() < 1.5 * grain.lag) return std::nullopt;
  const std::optional<Interval> bounds = Bounds(all, period, grain);
  if (!bounds) return rate;
  double beyond = 0;
  if (rate) {
    beyond = std::max(bounds->low - rate->mean.value, rate->mean.value - bounds->high);
    if (beyond <= 2 * rate->mean.standard_error) return rate;
  }
  // Too few changes, or they bunch in a part of the period that is unlike the rest.
  Estimate mean = KnownError(std::abs(bounds->high - bounds->low) / std::sqrt(12.0));
  mean.value = std::midpoint(bounds->low, bounds->high);
  return CounterRate{mean, (rate ? rate->unsteadiness : 0) + Square(std::min(beyond, mean.value))};
}

}  // namespace seatrial
