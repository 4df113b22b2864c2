#pragma once

#include <vector>

#include "command_line.h"
#include "job/model_call.h"
#include "report.h"

namespace seatrial {

// The flags of every command that runs models, with the command's `own` after the first.
std::vector<Flag> ModelFlags(ModelCall& call, Report& report, std::vector<Flag> own);

}  // namespace seatrial
