#pragma once

#include <string_view>
#include <vector>

#include "job/logged_run.h"

namespace seatrial {

inline constexpr size_t kMaxLogBytes = size_t{64} << 20;
inline constexpr size_t kMaxLoggedRuns = 10'000;

// Each run of Google's benchmark_model in a log, with what it shows of the backend that was asked
// for. Text with no run gives none; the only error is too many.
Result<std::vector<LoggedRun>> ParseBenchmarkLog(std::string_view text);

}  // namespace seatrial
