#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "base/error.h"
#include "device/gfxinfo.h"
#include "device/system.h"

namespace seatrial {

// The frames that an app drew over some period.
struct FrameStats {
  int64_t frames = 0;
  int64_t janky = 0;  // By the platform's current definition, never its legacy one beside that.
  // Absent without frames.
  std::optional<double> p50_ms;
  std::optional<double> p90_ms;
  std::optional<double> p99_ms;

  static auto Fields(auto& self) {
    return std::tie(self.frames, self.janky, self.p50_ms, self.p90_ms, self.p99_ms);
  }
};

// Bad input unless it is a well-formed Android package name.
Result<> CheckPackageName(std::string_view package);

// Follows one app's frames through `dumpsys gfxinfo`.
class FrameWatch {
 public:
  // Resets the app's counts. An error if it is not running, or if this is not Android.
  static Result<FrameWatch> Start(const System& system, std::string package);

  // Call about once a second: the platform keeps the times of only the last 120 frames.
  void Poll();
  // Since Start. An error if the app has gone or restarted.
  Result<FrameStats> Finish();

 private:
  FrameWatch(const System& system, std::string package)
      : system_(&system), package_(std::move(package)) {}

  // An error unless the app's own process tells its totals.
  Result<std::vector<GfxProcess>> Dump(const char* verb) const;
  Result<> Update();
  void AddNewFrames(int pid, const GfxWindow& window);

  const System* system_;
  std::string package_;
  std::vector<int> pids_;            // Of the app's own process at the start, one for each user.
  std::map<int, GfxTotals> totals_;  // The latest of each process, which may since have ended.
  bool was_reset_ = false;           // By someone else.
  std::map<std::pair<int, std::string>, int64_t> newest_vsync_;  // By process and window.
  int64_t rows_ = 0;
  std::vector<double> millis_;  // Of the rows that have no flags.
};

}  // namespace seatrial
