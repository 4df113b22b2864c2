#pragma once

// The output of `dumpsys gfxinfo PACKAGE`, with or without `framestats`.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace seatrial {

// Of all a process's windows, since it began or was reset.
struct GfxTotals {
  int64_t frames = 0;
  int64_t janky = 0;
  std::map<int, int64_t> histogram;  // Frames by the milliseconds at which their bucket starts.
};

struct GfxFrame {
  int64_t flags = 0;  // Set on a frame that is not expected to be on time, such as a first one.
  int64_t intended_vsync = 0;
  int64_t nanos = 0;  // From then until it was complete.
};

struct GfxWindow {
  std::string name;
  std::vector<GfxFrame> frames;  // The last 120 at most, without any still being drawn.
};

struct GfxProcess {
  int pid = 0;
  std::string name;
  std::optional<GfxTotals> totals;  // Absent if it did not answer, or has never drawn.
  std::optional<int> window_count;
  std::vector<GfxWindow> windows;  // Only with `framestats`.
};

std::vector<GfxProcess> ParseGfxinfo(std::string_view text);

}  // namespace seatrial
