#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "trial/evidence.h"

namespace seatrial {

// What Google's benchmark_model printed of one process. What it did not print is absent.
struct LoggedRun {
  // Of the timed runs, in nanoseconds.
  struct Summary {
    double mean = 0;
    std::optional<int64_t> count;
    std::optional<double> deviation, min, max, p5, p50, p95;

    static auto Fields(auto& self) {
      return std::tie(self.mean, self.count, self.deviation, self.min, self.max, self.p5, self.p50,
                      self.p95);
    }
  };

  std::string log;    // The file, if it was imported.
  uint64_t line = 0;  // Where the run begins.

  std::string graph;
  std::optional<double> graph_megabytes;
  std::string signature;
  std::string shapes;

  Backend backend;  // The one that was asked for.
  // kUntried for a run that says nothing of any backend, such as one with XNNPACK off.
  Status status = Status::kUntried;
  std::string reason;
  std::vector<std::string> notes;
  std::optional<int> nodes, delegated, partitions;  // Partitions are the delegate's own.
  std::string delegate;

  // These are set if it passed.
  Summary latency;
  double init = 0;
  double first_inference = 0;
  std::optional<int64_t> memory_delta_bytes;  // Since the tool started, which is not a peak.

  bool profiled = false;
  std::vector<OpTime> profile;

  // The profiler changes the timing.
  bool is_timed() const { return status == Status::kPassed && !profiled; }

  static auto Fields(auto& self) {
    return std::tie(self.log, self.line, self.graph, self.graph_megabytes, self.signature,
                    self.shapes, self.backend, self.status, self.reason, self.notes, self.nodes,
                    self.delegated, self.partitions, self.delegate, self.latency, self.init,
                    self.first_inference, self.memory_delta_bytes, self.profiled, self.profile);
  }
};

// The processes that timed `backend`, in their order.
inline std::vector<const LoggedRun*> TimedRuns(std::span<const LoggedRun> runs,
                                               const Backend& backend) {
  std::vector<const LoggedRun*> timed;
  for (const LoggedRun& run : runs) {
    if (run.is_timed() && run.backend == backend) timed.push_back(&run);
  }
  return timed;
}

// The one whose mean is the median, or just above it. Summaries cannot be merged, so this one
// stands for them all. `timed` must not be empty.
inline const LoggedRun* MiddleRun(std::vector<const LoggedRun*> timed) {
  std::ranges::stable_sort(timed, {}, [](const LoggedRun* run) { return run->latency.mean; });
  return timed[timed.size() / 2];
}

}  // namespace seatrial
