#pragma once

#include <string>
#include <vector>

#include "job/trial_result.h"

namespace seatrial {

// Saved logs of Google's benchmark_model, all from one device.
struct ImportJob {
  std::vector<std::string> logs;
  std::string properties;           // That device's `getprop`; empty if it is unknown.
  std::vector<std::string> models;  // Each identifies the graphs of its file name and size.
  Workload workload;
};

// Whether writing to `path` would lose a log.
bool HoldsLog(const std::string& path);

// One result for each graph, signature and set of input shapes, in the order of the logs.
Result<std::vector<TrialResult>> ImportLogs(const ImportJob& job);

}  // namespace seatrial
