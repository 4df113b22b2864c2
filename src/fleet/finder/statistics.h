#pragma once

// Tests in which each install has one voice. They assume nothing of how times are distributed.

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "stats/estimate.h"

namespace seatrial {

// The chance of at least `successes` in `trials`. It is rounded up to 1 where it is over about
// half.
double BinomialTail(size_t successes, size_t trials, double chance);

struct SignTest {
  static constexpr size_t kFewest = 6;  // Fewer values cannot bound their median.

  double median = 0;
  Interval interval;
  double p_value = 1;  // Of so many positive values, if the median were not positive.

  // Needs at least kFewest values.
  static SignTest Of(std::vector<double> values);
};

// How many of some installs had a mishap.
struct Share {
  size_t hit = 0;
  size_t installs = 0;

  auto operator<=>(const Share&) const = default;
};

// How a mishap's rate is spread over a fleet's cohorts. One cohort's hundred installs say little of
// a rate near 1%, and the other cohorts fill that in, unless its own record sets it apart.
class RatePrior {
 public:
  explicit RatePrior(std::span<const Share> cohorts);

  // The chance of `after` or worse, if the cohort's rate is the one that gave `before`.
  double PValue(Share before, Share after) const;

 private:
  static constexpr size_t kRates = 50;
  using Weights = std::array<double, kRates>;

  static Weights Likelihood(Share share);
  Weights Posterior(const Weights& likelihood) const;

  Weights weights_;
};

// Benjamini and Hochberg's bound, up to which a p-value is a discovery. `p_values` are among
// `tests`, the rest of which count as 1.
double DiscoveryThreshold(std::vector<double> p_values, size_t tests, double false_discovery_rate);

}  // namespace seatrial
