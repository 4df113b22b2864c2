#include "lab/benchmark_model/run_times.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/text.h"

namespace seatrial::benchmark_model {

void Moments::Add(Nanos duration) {
  if (count_ == 0) first_ = least_ = most_ = duration;
  const auto value = static_cast<double>(duration);
  const double from_old_mean = count_ == 0 ? 0 : value - mean();
  last_ = duration;
  least_ = std::min(least_, duration);
  most_ = std::max(most_, duration);
  sum_ += duration;
  ++count_;
  squared_error_ += from_old_mean * (value - mean());
}

double Moments::mean() const {
  if (count_ == 0) return std::numeric_limits<double>::quiet_NaN();
  return static_cast<double>(sum_) / static_cast<double>(count_);
}

double Moments::deviation() const {
  return count_ == 0 ? 0 : std::sqrt(squared_error_ / static_cast<double>(count_));
}

std::string Moments::Text() const {
  if (count_ == 0) return "count=0";
  if (count_ == 1) return Format("count=1 curr={}", WholeMicros(last_));
  // The ends are rounded outwards, so that the mean, which keeps its fraction, lies between them.
  return Format("count={} first={} curr={} min={} max={} avg={:g} std={}", count_,
                WholeMicros(first_), WholeMicros(last_), least_ / kMicrosecond,
                (most_ + kMicrosecond - 1) / kMicrosecond, InMicros(mean()),
                std::llround(InMicros(deviation())));
}

void RunTimes::Add(Nanos duration) {
  moments_.Add(duration);
  if (samples_.size() < kMaxSamples) {
    samples_.push_back(duration);
  } else if (const uint64_t slot = random_() % moments_.count(); slot < kMaxSamples) {
    samples_[slot] = duration;
  }
}

Nanos RunTimes::Percentile(int percent) const {
  if (samples_.empty()) return 0;
  const auto place = samples_.begin() + std::ssize(samples_) * percent / 100;
  std::ranges::nth_element(samples_, place);
  return *place;
}

std::string RunTimes::CountLine() const {
  return Format("{} p5={} median={} p95={}", moments_.Text(), WholeMicros(Percentile(5)),
                WholeMicros(Percentile(50)), WholeMicros(Percentile(95)));
}

std::string RunTimes::SpreadLine() const {
  return Format(
      "Latency spread (us): Standard deviation: {:.2f}, P50: {:.2f}, P90: {:.2f}, P95: {:.2f}",
      InMicros(moments_.deviation()), InMicros(Percentile(50)), InMicros(Percentile(90)),
      InMicros(Percentile(95)));
}

}  // namespace seatrial::benchmark_model
