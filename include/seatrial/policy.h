#pragma once

#include <cstdint>
#include <string_view>

#include "seatrial/export.h"
#include "seatrial/options.h"
#include "seatrial/result.h"

namespace seatrial {

// Verifies a signed policy against `options.policy`, keeps it in `options.state_folder`, and
// returns its version. Models that use that folder follow it, open ones included. kBadInput means
// that it was refused, and that the last good one stays. Offering the one in force again is
// harmless. Thread-safe; it writes to the disk, and never throws.
SEATRIAL_EXPORT Result<int64_t> InstallPolicy(std::string_view signed_policy,
                                              const Options& options);

}  // namespace seatrial
