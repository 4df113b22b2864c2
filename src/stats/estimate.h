#pragma once

#include <span>
#include <tuple>
#include <vector>

namespace seatrial {

// Every interval in seatrial is a two-sided 95% one.
struct Interval {
  double low = 0;
  double high = 0;

  static auto Fields(auto& self) { return std::tie(self.low, self.high); }
};

// A measured quantity and how well it is known.
struct Estimate {
  double value = 0;
  double standard_error = 0;
  double degrees_of_freedom = 1;

  Interval interval() const;
};

// The 97.5th percentile of Student's t distribution.
double StudentT(double degrees_of_freedom);

// The 20% trimmed mean of independent samples with Yuen's standard error, so that one disturbed
// sample in five moves neither. A lone sample is taken to be known within a quarter of itself.
// `samples` must not be empty.
Estimate TrimmedMean(std::vector<double> samples);

// For independent estimates, with Welch's degrees of freedom.
Estimate operator+(const Estimate& a, const Estimate& b);
Estimate operator*(double factor, const Estimate& estimate);

struct Ratio {
  double value = 1;
  Interval interval;

  static auto Fields(auto& self) { return std::tie(self.value, self.interval); }
};

// `a` over `b`, both positive and independent. The interval is symmetric in the logarithm.
Ratio Divide(const Estimate& a, const Estimate& b);

// The difference between two shares of the same `count` trials, where only the first succeeded
// in `gained` and only the second in `lost`. Agresti and Min's interval, which is not empty when
// the two always agree.
Interval PairedShareDifference(size_t gained, size_t lost, size_t count);

}  // namespace seatrial
