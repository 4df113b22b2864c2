#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "base/clock.h"

namespace seatrial::benchmark_model {

// Exact figures of a series of durations, in constant space.
class Moments {
 public:
  void Add(Nanos duration);

  int64_t count() const { return count_; }
  Nanos first() const { return first_; }
  Nanos last() const { return last_; }
  Nanos least() const { return least_; }
  Nanos most() const { return most_; }
  Nanos sum() const { return sum_; }
  double mean() const;       // NaN if empty, as Google's tool prints it.
  double deviation() const;  // Of the population.

  // "count=2 first=9 curr=7 min=7 max=9 avg=8 std=1", in microseconds.
  std::string Text() const;

 private:
  int64_t count_ = 0;
  Nanos first_ = 0;
  Nanos last_ = 0;
  Nanos least_ = 0;
  Nanos most_ = 0;
  Nanos sum_ = 0;
  double squared_error_ = 0;
};

// The durations of one phase. Past kMaxSamples, percentiles come from a uniform sample of them.
class RunTimes {
 public:
  static constexpr size_t kMaxSamples = size_t{1} << 17;

  void Add(Nanos duration);

  const Moments& moments() const { return moments_; }
  size_t kept() const { return samples_.size(); }
  // By Google's rule: the sample at index count * percent / 100, rounded down. 0 if empty.
  // `percent` is below 100.
  Nanos Percentile(int percent) const;

  // Google's line: the moments, then "p5=7 median=9 p95=9".
  std::string CountLine() const;
  // Ours. It has none of the words by which scripts find Google's figures.
  std::string SpreadLine() const;

 private:
  Moments moments_;
  mutable std::vector<Nanos> samples_;  // In no order.
  std::mt19937_64 random_;              // NOLINT(cert-msc*): it needs no secret.
};

inline double InMicros(auto nanos) { return static_cast<double>(nanos) / kMicrosecond; }
inline int64_t WholeMicros(Nanos nanos) { return (nanos + kMicrosecond / 2) / kMicrosecond; }

}  // namespace seatrial::benchmark_model
