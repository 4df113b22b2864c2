#pragma once

// What seatrial-agent says on a phone's standard output, a line a message. `adb shell` exits 0 when
// the connection dies, so only a whole Done or Failed tells that the work has ended.

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "job/assignment.h"

namespace seatrial::agent {

// It says at least this often that it is alive.
inline constexpr Nanos kHeartbeat = 5 * kSecond;

struct Progress {
  std::string line;  // Empty for a heartbeat.

  static auto Fields(auto& self) { return std::tie(self.line); }
};

struct Checkpoint {
  std::vector<Evidence> evidence;

  static auto Fields(auto& self) { return std::tie(self.evidence); }
};

struct Done {
  TrialResult result;

  static auto Fields(auto& self) { return std::tie(self.result); }
};

struct Failed {
  Error error;

  static auto Fields(auto& self) { return std::tie(self.error.code, self.error.message); }
};

using Message = std::variant<Progress, Checkpoint, Done, Failed>;

// Both ends must be of one release.
std::string Version();

// Without its LF.
std::string EncodeLine(const Message& message);
// Nothing for a line that is someone else's or is damaged. Another release's is a Failed.
std::optional<Message> DecodeLine(std::string_view line);

std::string EncodeAssignment(const Assignment& assignment);

// Carries out the one model of the assignment in that file, speaking on standard output, and stops
// when nobody listens any more. Agents that share `folder` take turns. Returns the exit status.
int Serve(const std::string& assignment_file, const std::string& folder, const std::string& runner);

}  // namespace seatrial::agent
