#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "base/clock.h"
#include "job/model_call.h"
#include "lab/run_links.h"
#include "seatrial/model.h"
#include "trial/evidence.h"

namespace seatrial {

// What `seatrial run` was asked to do: one launch of an app.
struct RunJob {
  ModelCall call;  // Several models are variants, from best to lightest.
  Options options;
  std::optional<Nanos> latency_budget;
  std::optional<int64_t> count;  // Unset for one pass over the samples, or 100 runs.
  bool wait = false;
  std::string outputs_folder;
  RunLinks links;
};

struct RunResult {
  std::string model;
  Selection selection;  // At the last run.
  int64_t runs = 0;
  int64_t failed_runs = 0;
  Nanos open_time = 0;
  std::vector<double> latencies;  // Of the runs that succeeded, sorted.
  std::optional<Accuracy> accuracy;
  std::string policy_refusal;  // Empty unless one was offered and refused.
};

// Drives the library through its public API alone. `log` is called on any thread.
Result<RunResult> RunRunJob(const RunJob& job, const Cancellation& cancellation, const Log& log);

}  // namespace seatrial
