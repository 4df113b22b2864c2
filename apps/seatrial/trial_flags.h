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

// For a report that has been written: an error if a phone failed, or else whether all is decided.
Result<ExitStatus> StatusOf(const Trials& trials);

}  // namespace seatrial
