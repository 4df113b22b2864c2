#include "fleet/finder/comparison.h"

#include <algorithm>
#include <cmath>

#include "stats/quantile.h"

namespace seatrial {
namespace {

size_t MishapOf(Measure measure) {
  return static_cast<size_t>(measure) - static_cast<size_t>(Measure::kInitFailures);
}

template <typename Items>
auto OnePerInstall(const Group& group, Items items_of) {
  std::vector<decltype(items_of(*group.front()).data())> items;
  for (const Cohort* cohort : group) {
    for (const auto& item : items_of(*cohort)) items.push_back(&item);
  }
  const auto install = [](const auto* item) { return item->install; };
  if (group.size() > 1) std::ranges::stable_sort(items, {}, install);
  items.erase(std::ranges::unique(items, {}, install).begin(), items.end());
  return items;
}

std::vector<const Crossing*> CrossingsOf(const Group& group) {
  return OnePerInstall(group, [](const Cohort& cohort) { return std::span(cohort.crossings); });
}

Comparison FromLogRatios(std::vector<double> log_ratios, std::vector<double> log_after) {
  const size_t installs = log_ratios.size();
  const SignTest test = SignTest::Of(std::move(log_ratios));
  return {.after = std::exp(Median(std::move(log_after))),
          .shift = {std::expm1(test.median),
                    {std::expm1(test.interval.low), std::expm1(test.interval.high)},
                    installs},
          .p_value = test.p_value};
}

}  // namespace

std::optional<Comparison> CompareTimes(const Group& group, Measure measure) {
  std::vector<double> before;
  std::vector<double> after;
  std::vector<double> ratios;
  for (const Crossing* crossing : CrossingsOf(group)) {
    const std::optional<TimePair>& pair = crossing->times[static_cast<size_t>(measure)];
    if (!pair) continue;
    before.push_back(pair->before);
    after.push_back(pair->after);
    ratios.push_back(pair->after - pair->before);
  }
  if (ratios.size() < SignTest::kFewest) return std::nullopt;
  Comparison comparison = FromLogRatios(std::move(ratios), std::move(after));
  comparison.before = std::exp(Median(std::move(before)));
  return comparison;
}

std::optional<Comparison> CompareControls(const Group& group) {
  std::vector<double> after;
  std::vector<double> ratios;
  for (const Control* control :
       OnePerInstall(group, [](const Cohort& cohort) { return std::span(*cohort.controls); })) {
    after.push_back(control->after);
    ratios.push_back(control->log_ratio);
  }
  if (ratios.size() < SignTest::kFewest) return std::nullopt;
  return FromLogRatios(std::move(ratios), std::move(after));
}

std::optional<Comparison> CompareMishaps(const Group& group, Measure measure,
                                         const RatePrior& prior) {
  const std::vector<const Crossing*> crossings = CrossingsOf(group);
  const size_t installs = crossings.size();
  if (installs < SignTest::kFewest) return std::nullopt;
  size_t before = 0;
  size_t after = 0;
  size_t both = 0;
  for (const Crossing* crossing : crossings) {
    const bool was = crossing->mishaps_before[MishapOf(measure)];
    const bool is = crossing->mishaps_after[MishapOf(measure)];
    before += was ? 1 : 0;
    after += is ? 1 : 0;
    both += was && is ? 1 : 0;
  }
  const auto share = [&](size_t count) {
    return static_cast<double>(count) / static_cast<double>(installs);
  };
  return Comparison{
      share(before),
      share(after),
      {share(after) - share(before), PairedShareDifference(after - both, before - both, installs),
       installs},
      // Where mishaps are rare one report would be news, so one is always taken to be a lie.
      after > before + 1 ? prior.PValue({before, installs}, {after - 1, installs}) : 1};
}

Share ShareBefore(const Cohort& cohort, Measure measure) {
  const auto hit = std::ranges::count_if(cohort.crossings, [&](const Crossing& crossing) {
    return crossing.mishaps_before[MishapOf(measure)];
  });
  return {static_cast<size_t>(hit), cohort.crossings.size()};
}

bool Exceeds(const Shift& slowdown, const Shift& cpu, double least) {
  const double excess = std::log1p(slowdown.size) - std::log1p(cpu.size);
  const double doubt = std::hypot(std::log1p(slowdown.size) - std::log1p(slowdown.interval.low),
                                  std::log1p(cpu.interval.high) - std::log1p(cpu.size));
  return excess >= std::log1p(least) && excess > doubt;
}

}  // namespace seatrial
