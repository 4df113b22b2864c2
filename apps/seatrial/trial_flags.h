#pragma once

#include <vector>

#include "command_line.h"
#include "phones/phone_trials.h"
#include "report.h"

namespace seatrial {

// What `trial` and `soak` share.
struct TrialArguments {
  TrialJob job;
  PhoneOptions phones;
  Report report;
};

// `own` come after the model.
std::vector<Flag> TrialFlags(TrialArguments& arguments, std::vector<Flag> own);

// Call after writing any results. An error if a phone failed, or else whether all is decided. Where
// every phone failed, a JSON file says so, lest an earlier one be taken for this run's.
Result<ExitStatus> Conclude(const Trials& trials, const Report& report);

}  // namespace seatrial
