#pragma once

// seatrial's requests, as flags of Google's benchmark_model.

#include <string>
#include <vector>

#include "job/model_call.h"

namespace seatrial {

// Bad input if the tool has no way to say it.
Result<std::vector<std::string>> FlagsFor(const Backend& backend);

// The signature and the input shapes, where the tool would not find the same ones itself.
Result<std::vector<std::string>> FlagsFor(const PreparedModel& model, const ModelCall& call);

}  // namespace seatrial
