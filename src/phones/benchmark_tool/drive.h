#pragma once

#include <functional>
#include <string>

#include "job/assignment.h"
#include "phones/phone.h"
#include "phones/shelf.h"

namespace seatrial {

// Refuses, before any phone is touched, what Google's benchmark_model cannot do.
Result<> CheckBenchmarkToolCan(const Assignment& assignment);

// Tries a model with Google's benchmark_model. `tool` and `remote_model` are paths on the phone, as
// are those of the assignment's plug-ins. The caller fills in the result's device and phone.
Result<TrialResult> DriveBenchmarkTool(const Phone& phone, const Shelf& shelf,
                                       const std::string& tool, const std::string& remote_model,
                                       const PreparedModel& model, const Assignment& assignment,
                                       const std::function<void(std::string_view)>& progress);

}  // namespace seatrial
