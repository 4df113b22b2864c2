#include "fleet/finder/statistics.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "stats/quantile.h"

namespace seatrial {
namespace {

double Real(size_t count) { return static_cast<double>(count); }

double LogFactorial(size_t count) {
  int sign = 0;  // Plain lgamma writes it to a global.
  return ::lgamma_r(Real(count) + 1, &sign);
}

// From 0.1% to 94%, evenly in log-odds.
double RateAt(double step) { return 1 / (1 + std::exp(7 - 0.2 * step)); }

}  // namespace

double BinomialTail(size_t successes, size_t trials, double chance) {
  if (Real(successes) <= Real(trials) * chance) return 1;
  if (successes > trials) return 0;
  double term =
      std::exp(LogFactorial(trials) - LogFactorial(successes) - LogFactorial(trials - successes) +
               Real(successes) * std::log(chance) + Real(trials - successes) * std::log1p(-chance));
  double sum = 0;
  for (size_t k = successes; k <= trials && term > sum * 1e-12; ++k) {
    sum += term;
    term *= Real(trials - k) / Real(k + 1) * chance / (1 - chance);
  }
  return sum;
}

SignTest SignTest::Of(std::vector<double> values) {
  std::ranges::sort(values);
  const size_t count = values.size();
  // The median is above the value with this index unless `count - outer` or more are above it.
  size_t outer = static_cast<size_t>(std::max(Real(count) / 2 - std::sqrt(Real(count)) + 1, 0.0));
  while (outer > 0 && BinomialTail(count - outer, count, 0.5) > 0.025) --outer;
  const auto positive = static_cast<size_t>(values.end() - std::ranges::upper_bound(values, 0.0));
  return {SortedQuantile(values, 0.5),
          {values[outer], values[count - 1 - outer]},
          BinomialTail(positive, count, 0.5)};
}

// The maximum-likelihood mixture, by expectation and maximisation.
RatePrior::RatePrior(std::span<const Share> cohorts) {
  constexpr int kRounds = 100;
  std::map<Share, size_t> alike;
  for (const Share& share : cohorts) ++alike[share];
  std::vector<std::pair<Weights, double>> kinds;
  for (const auto& [share, count] : alike)
    kinds.emplace_back(Likelihood(share), Real(count) / Real(cohorts.size()));

  weights_.fill(1.0 / kRates);
  for (int round = 0; round < kRounds && !kinds.empty(); ++round) {
    Weights next{};
    for (const auto& [likelihood, part] : kinds) {
      const Weights posterior = Posterior(likelihood);
      for (size_t i = 0; i < kRates; ++i) next[i] += part * posterior[i];
    }
    weights_ = next;
  }
  // Any cohort may be unlike all the others, the more so if there are few.
  const double doubt = std::max(0.02, 2 / (Real(cohorts.size()) + 2));
  for (double& weight : weights_) weight = (1 - doubt) * weight + doubt / kRates;
}

RatePrior::Weights RatePrior::Likelihood(Share share) {
  Weights logs;
  for (size_t i = 0; i < kRates; ++i) {
    const double rate = RateAt(Real(i));
    logs[i] =
        Real(share.hit) * std::log(rate) + Real(share.installs - share.hit) * std::log1p(-rate);
  }
  const double top = std::ranges::max(logs);
  for (double& value : logs) value = std::exp(value - top);
  return logs;
}

RatePrior::Weights RatePrior::Posterior(const Weights& likelihood) const {
  Weights posterior;
  std::ranges::transform(weights_, likelihood, posterior.begin(), std::multiplies());
  const double total = std::accumulate(posterior.begin(), posterior.end(), 0.0);
  for (double& weight : posterior) weight /= total;
  return posterior;
}

double RatePrior::PValue(Share before, Share after) const {
  const Weights posterior = Posterior(Likelihood(before));
  double chance = 0;
  for (size_t i = 0; i < kRates; ++i) {
    // The top of the step's range, lest a large cohort find the gap between steps.
    const double rate = i + 1 < kRates ? RateAt(Real(i) + 0.5) : 1;
    chance += posterior[i] * BinomialTail(after.hit, after.installs, rate);
  }
  return std::min(chance, 1.0);
}

double DiscoveryThreshold(std::vector<double> p_values, size_t tests, double false_discovery_rate) {
  const double step = false_discovery_rate / Real(std::max<size_t>(tests, 1));
  std::ranges::sort(p_values);
  size_t rank = p_values.size();
  while (rank > 1 && p_values[rank - 1] > step * Real(rank)) --rank;
  return step * Real(std::max<size_t>(rank, 1));
}

}  // namespace seatrial
