#pragma once

// What `seatrial run` exchanges with the world, as an app would: a policy in, and telemetry out.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "seatrial/options.h"

namespace seatrial {

using Log = std::function<void(std::string_view)>;

struct RunLinks {
  std::vector<std::string> key_files;
  std::string policy_file;
  std::string telemetry_file;
  // A fleet server's, if there is one. Bad input from `upload` means that it never takes the batch.
  std::function<Result<std::optional<std::string>>()> fetch_policy;
  std::function<Result<>(std::string_view batch)> upload;
};

// Trusts the keys, and installs the file's policy and then the server's. A launch outlives a bad
// policy and a server that is down, so this returns why a policy was refused, or else "".
Result<std::string> TakePolicies(const RunLinks& links, Options& options, const Log& log);

// Turns telemetry on if it has anywhere to go, with a batch for each launch.
Result<> SendTelemetry(const RunLinks& links, TelemetryOptions& telemetry, const Log& log);

}  // namespace seatrial
