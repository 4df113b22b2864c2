#include "device/frames.h"

#include <algorithm>

#include "base/text.h"

namespace seatrial {
namespace {

constexpr size_t kMaxPackageBytes = 255;
constexpr int64_t kSkippedFrame = 8;  // The flag of a row that the totals leave out.
// Rows give the percentiles if they hold this share of the frames.
constexpr double kEnoughRows = 0.99;

bool IsLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

bool IsSegment(std::string_view segment) {
  return !segment.empty() && IsLetter(segment.front()) && std::ranges::all_of(segment, [](char c) {
    return IsLetter(c) || (c >= '0' && c <= '9') || c == '_';
  });
}

// Ranks as the platform does, so that figures from the histogram equal those that it prints.
template <typename AtRank>
void SetPercentiles(FrameStats& stats, int64_t count, const AtRank& at_rank) {
  if (count == 0) return;
  stats.p50_ms = at_rank(count * 50 / 100);
  stats.p90_ms = at_rank(count * 90 / 100);
  stats.p99_ms = at_rank(count * 99 / 100);
}

void SetPercentiles(FrameStats& stats, const std::map<int, int64_t>& histogram) {
  int64_t count = 0;
  for (const auto& [millis, frames] : histogram) count += frames;
  SetPercentiles(stats, count, [&](int64_t rank) {
    auto bucket = histogram.begin();
    for (; rank >= bucket->second; ++bucket) rank -= bucket->second;
    return bucket->first;
  });
}

}  // namespace

Result<> CheckPackageName(std::string_view package) {
  const std::vector<std::string_view> segments = Split(package, '.');
  if (package.size() <= kMaxPackageBytes && segments.size() > 1 &&
      std::ranges::all_of(segments, IsSegment)) {
    return {};
  }
  return BadInput("{:?} is not an Android package name, such as com.example.app",
                  package.substr(0, kMaxPackageBytes));
}

Result<FrameWatch> FrameWatch::Start(const System& system, std::string package) {
  SEATRIAL_TRY(CheckPackageName(package));
  FrameWatch watch(system, std::move(package));
  // This prints the counts from before the reset.
  SEATRIAL_ASSIGN(const std::vector<GfxProcess> processes, watch.Dump("reset"));
  for (const GfxProcess& process : processes) {
    // The counts are reset through a window, so without one the old ones stay.
    if (process.name == watch.package_ && process.totals && process.window_count != 0) {
      watch.pids_.push_back(process.pid);
    }
  }
  if (watch.pids_.empty()) {
    return Fail(ErrorCode::kUnavailable, "{} has no window; open it on the device", watch.package_);
  }
  return watch;
}

// A dump that fails loses only rows: the totals are cumulative, and Finish reports what lasts.
void FrameWatch::Poll() { [[maybe_unused]] const Result<> updated = Update(); }

Result<FrameStats> FrameWatch::Finish() {
  SEATRIAL_TRY(Update());
  if (was_reset_) {
    return Fail(ErrorCode::kUnavailable, "something else reset the frame counts of {}", package_);
  }
  FrameStats stats;
  std::map<int, int64_t> histogram;
  for (const auto& [pid, totals] : totals_) {
    stats.frames += totals.frames;
    stats.janky += totals.janky;
    for (const auto& [millis, frames] : totals.histogram) histogram[millis] += frames;
  }
  if (stats.frames == 0) return stats;
  if (!millis_.empty() &&
      static_cast<double>(rows_) >= kEnoughRows * static_cast<double>(stats.frames)) {
    std::ranges::sort(millis_);
    SetPercentiles(stats, std::ssize(millis_),
                   [&](int64_t rank) { return millis_[static_cast<size_t>(rank)]; });
  } else {
    SetPercentiles(stats, histogram);
  }
  return stats;
}

Result<std::vector<GfxProcess>> FrameWatch::Dump(const char* verb) const {
  const std::optional<std::string> text = system_->Run({"dumpsys", "gfxinfo", package_, verb});
  if (!text) {
    return Fail(ErrorCode::kUnavailable,
                "cannot run `dumpsys gfxinfo`; frames can be watched only on Android");
  }
  std::vector<GfxProcess> processes = ParseGfxinfo(*text);
  if (std::ranges::count(processes, package_, &GfxProcess::name) == 0) {
    return Fail(ErrorCode::kUnavailable, "{} {}", package_,
                pids_.empty() ? "is not running; open it on the device"
                              : "is not running any more, so its frames are lost");
  }
  for (const int pid : pids_) {
    if (std::ranges::count(processes, pid, &GfxProcess::pid) == 0) {
      return Fail(ErrorCode::kUnavailable, "{} restarted, so its frames are lost", package_);
    }
  }
  if (std::ranges::none_of(processes, [&](auto& p) { return p.name == package_ && p.totals; })) {
    return Fail(ErrorCode::kUnavailable,
                "{} tells nothing of its frames; keep it in front, with the screen on", package_);
  }
  return processes;
}

Result<> FrameWatch::Update() {
  SEATRIAL_ASSIGN(std::vector<GfxProcess> processes, Dump("framestats"));
  for (GfxProcess& process : processes) {
    // A process that had no window to reset still has its old counts.
    const bool reset = std::ranges::count(pids_, process.pid) > 0 || process.window_count != 0;
    if (!process.totals || !reset) continue;
    GfxTotals& totals = totals_[process.pid];
    was_reset_ |= process.totals->frames < totals.frames;
    totals = std::move(*process.totals);
    for (const GfxWindow& window : process.windows) AddNewFrames(process.pid, window);
  }
  return {};
}

// Two windows draw on the same vsync, and the totals count both.
void FrameWatch::AddNewFrames(int pid, const GfxWindow& window) {
  int64_t& newest = newest_vsync_[{pid, window.name}];
  const int64_t seen_until = newest;
  for (const GfxFrame& frame : window.frames) {
    if (frame.intended_vsync <= seen_until) continue;
    newest = std::max(newest, frame.intended_vsync);
    if ((frame.flags & kSkippedFrame) == 0) ++rows_;
    if (frame.flags == 0) millis_.push_back(static_cast<double>(frame.nanos) / 1e6);
  }
}

}  // namespace seatrial
