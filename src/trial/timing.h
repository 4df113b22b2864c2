#pragma once

#include <functional>
#include <optional>
#include <tuple>
#include <vector>

#include "base/clock.h"
#include "base/error.h"
#include "device/process_usage.h"

namespace seatrial {

// Runs continue until both minimums are met, or `max_duration` is and three runs are done.
struct TimingPlan {
  static constexpr int kMaxRuns = 200'000;

  bool warm_up = true;
  int min_runs = 1;
  Nanos min_duration = 0;
  Nanos max_duration = kForever;
  // With a period, timed runs are fed as by a camera that keeps only its latest frame: one is due
  // every period from `first_due`, by Now(). The durations above never count the waiting.
  Nanos period = 0;
  Nanos first_due = 0;

  static auto Fields(auto& self) {
    return std::tie(self.warm_up, self.min_runs, self.min_duration, self.max_duration, self.period,
                    self.first_due);
  }
};

struct Timing {
  std::vector<Nanos> latencies;
  bool settled = true;  // False if runs were still getting faster when the warm-up had to end.
  // Over the timed runs: how much the process's memory grew, and how long it waited for a CPU.
  std::optional<int64_t> memory_growth;
  std::optional<Nanos> waited;
  Nanos next_due = 0;  // The `first_due` of a plan that is to keep up the same pace.

  static auto Fields(auto& self) {
    return std::tie(self.latencies, self.settled, self.memory_growth, self.waited, self.next_due);
  }
};

inline constexpr Nanos kHeartbeatInterval = 100 * kMillisecond;

void SleepFor(Nanos duration);

// Times `run`. Between runs, and at most once a kHeartbeatInterval, it calls `heartbeat`.
Result<Timing> TimeRuns(const TimingPlan& plan, const std::function<Result<>()>& run,
                        const std::function<Result<>()>& heartbeat, const System& system,
                        const std::function<Nanos()>& now = Now,
                        const std::function<void(Nanos)>& sleep = SleepFor);

}  // namespace seatrial
