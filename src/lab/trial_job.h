#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "job/assignment.h"

namespace seatrial {

// What `seatrial trial` or `seatrial soak` was asked to do.
struct TrialJob {
  Assignment assignment;      // With every model.
  bool measure_gzip = false;  // Costs about a second for 30 MB.
};

// Tries each model on this machine. After an error, `results` still holds the models that were
// finished.
Result<> RunTrialJob(const TrialJob& job, const Cancellation* cancellation,
                     const std::function<void(std::string_view)>& progress,
                     std::vector<TrialResult>& results);

}  // namespace seatrial
