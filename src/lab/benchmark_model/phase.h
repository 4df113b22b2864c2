#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <thread>

#include "base/clock.h"
#include "base/error.h"
#include "lab/benchmark_model/run_times.h"

namespace seatrial::benchmark_model {

// The warm-up, or the measured runs. It goes on until it has both minimums, or passes the maximum.
struct Phase {
  int64_t min_runs = 0;
  double min_seconds = 0;
  double max_seconds = 0;
  double delay_seconds = 0;  // Of rest after each run, if positive.
  double frequency = 0;      // If positive, it replaces the delay, and late runs catch up.
};

struct RealClock {
  static Nanos Read() { return Now(); }
  static void Sleep(Nanos time) { std::this_thread::sleep_for(std::chrono::nanoseconds(time)); }
};

// Only `run`, which returns a Result, is timed. The first failure ends the phase.
template <typename Run, typename Clock = RealClock>
Result<RunTimes> TimePhase(const Phase& phase, const Run& run, Clock clock = {}) {
  const auto nanos = [](double seconds) {
    return static_cast<Nanos>(std::clamp(seconds * kSecond, 0.0, static_cast<double>(kForever)));
  };
  const Nanos begin = clock.Read();
  const Nanos earliest_end = begin + nanos(phase.min_seconds);
  const Nanos latest_start = begin + nanos(phase.max_seconds);
  RunTimes times;
  for (Nanos now = begin;
       (times.moments().count() < phase.min_runs || now < earliest_end) && now <= latest_start;) {
    const Nanos start = clock.Read();
    SEATRIAL_TRY(run());
    now = clock.Read();
    times.Add(now - start);
    const Nanos due =
        phase.frequency > 0
            ? begin + nanos(static_cast<double>(times.moments().count()) / phase.frequency)
            : now + nanos(phase.delay_seconds);
    if (due > latest_start) break;
    if (due > now) {
      clock.Sleep(due - now);
      now = clock.Read();
    }
  }
  return times;
}

}  // namespace seatrial::benchmark_model
