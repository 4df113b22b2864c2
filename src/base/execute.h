#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "base/cancel.h"
#include "base/child_process.h"

namespace seatrial {

struct Execution {
  static constexpr size_t kMaxBytes = size_t{256} << 20;  // Of what is held at once.

  Nanos patience = 30 * kSecond;  // For the next byte of output, or the end.
  const Cancellation* cancellation = nullptr;
  // Gets each whole line of standard output as it comes, without its LF. It is then not kept.
  std::function<void(std::string_view)> on_line;
};

struct Executed {
  Ending ending;
  std::string output;
  std::string errors;

  bool succeeded() const { return ending.exit_status == 0; }
};

// Runs a program with no shell and no input. However it ends is a result. An error means that it
// could not start (kUnavailable), or was killed for its silence (kTimedOut) or on request.
Result<Executed> Execute(std::span<const std::string> command, const Execution& execution = {});

}  // namespace seatrial
