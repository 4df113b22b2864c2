#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "base/error.h"

namespace seatrial::benchmark_model {

enum class Ending : uint8_t { kDone, kNotFullyDelegated };

// Does what Google's benchmark_model does with `arguments`, in this process, and logs to stdout.
Result<Ending> Run(std::span<const std::string> arguments);

}  // namespace seatrial::benchmark_model
