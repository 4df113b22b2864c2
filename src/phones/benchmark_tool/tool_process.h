#pragma once

#include <optional>
#include <string>
#include <vector>

#include "phones/adb.h"

namespace seatrial {

// One process of Google's benchmark_model on a phone.
struct ToolProcess {
  std::vector<std::string> command;
  Nanos startup = 0;  // The deadline for the end of its warm-up.
  // The deadline for the rest, given the warm-up's mean.
  std::function<Nanos(double)> remainder;
};

struct ToolEnding {
  std::string output;  // Both streams.
  int status = 0;      // The shell's: 128 more than a signal.
  std::optional<Nanos> missed_deadline;
};

// Kills it at a deadline and on cancellation. An error is about the phone, and not the backend.
Result<ToolEnding> RunTool(const Adb& adb, const ToolProcess& process);

}  // namespace seatrial
