#include "telemetry/recorder.h"

#include <algorithm>
#include <utility>

namespace seatrial {
namespace {

// So strict that no path, prompt or address can pass for a stage.
bool IsStageName(std::string_view name) {
  constexpr size_t kLongest = 32;
  const bool reserved = name == Recorder::kInference || name == "cold_start" || name == "control" ||
                        name.starts_with("probe_");
  return !name.empty() && name.size() <= kLongest && !reserved &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
}

}  // namespace

void Recorder::Series::Record(Nanos time) {
  const int bucket = Histogram::BucketOf(static_cast<double>(time) / kMicrosecond) - kFirstBucket;
  counts[std::clamp(bucket, 0, kBuckets - 1)].fetch_add(1, std::memory_order_relaxed);
  if (window == nullptr) return;
  const uint32_t position = window->next.fetch_add(1, std::memory_order_relaxed) % kWindow;
  window->samples[position].store(static_cast<float>(std::max<Nanos>(time, 1)),
                                  std::memory_order_relaxed);
}

void Recorder::Enable(bool enabled) {
  const bool was_enabled = enabled_.exchange(enabled);
  if (!enabled) Take();
  const std::lock_guard lock(mutex_);
  if (enabled && !was_enabled && !backend_.empty()) {
    MergeRow(counted_, {.backend = backend_, .counts = {{"used", 1}}});
  }
  if (enabled) return;
  for (Window& window : windows_) {
    for (std::atomic<float>& sample : window.samples) sample = 0;
  }
}

void Recorder::Use(std::string_view backend) {
  {
    const std::lock_guard lock(mutex_);
    if (backend == backend_) return;
    backend_ = backend;
    WindowFor(kInference);
    inference_.store(&SeriesFor(backend, kInference), std::memory_order_release);
  }
  Count(backend, "used");
}

void Recorder::RecordStage(std::string_view stage, Nanos time) {
  if (!enabled() || time < 0 || !IsStageName(stage)) return;
  const std::lock_guard lock(mutex_);
  if (WindowFor(stage) != nullptr) SeriesFor(backend_, stage).Record(time);
}

void Recorder::Record(std::string_view backend, std::string_view what, Nanos time) {
  if (!enabled()) return;
  const std::lock_guard lock(mutex_);
  SeriesFor(backend, what).Record(time);
}

void Recorder::Count(std::string_view backend, std::string_view event) {
  if (!enabled()) return;
  const std::lock_guard lock(mutex_);
  MergeRow(counted_, {.backend = std::string(backend), .counts = {{std::string(event), 1}}});
}

std::vector<double> Recorder::Recent(std::string_view stage) const {
  std::vector<double> samples;
  const std::lock_guard lock(mutex_);
  const auto window = std::ranges::find(windows_, stage, &Window::stage);
  if (window == windows_.end()) return samples;
  for (const std::atomic<float>& slot : window->samples) {
    if (const float sample = slot.load(std::memory_order_relaxed); sample > 0)
      samples.push_back(sample);
  }
  std::sort(samples.begin(), samples.end());
  return samples;
}

std::vector<TelemetryRow> Recorder::Take() {
  const std::lock_guard lock(mutex_);
  std::vector<TelemetryRow> rows = std::exchange(counted_, {});
  for (Series& series : series_) {
    Histogram histogram;
    for (int i = 0; i < Series::kBuckets; ++i) {
      if (series.counts[i].load(std::memory_order_relaxed) == 0) continue;
      histogram.AddToBucket(i + Series::kFirstBucket,
                            series.counts[i].exchange(0, std::memory_order_relaxed));
    }
    if (histogram.buckets().empty()) continue;
    MergeRow(rows,
             {.backend = series.backend, .timings_us = {{series.what, std::move(histogram)}}});
  }
  return rows;
}

Recorder::Series& Recorder::SeriesFor(std::string_view backend, std::string_view what) {
  for (Series& series : series_) {
    if (series.backend == backend && series.what == what) return series;
  }
  Series& series = series_.emplace_back();
  series.backend = backend;
  series.what = what;
  if (const auto window = std::ranges::find(windows_, what, &Window::stage);
      window != windows_.end()) {
    series.window = &*window;
  }
  return series;
}

Recorder::Window* Recorder::WindowFor(std::string_view stage) {
  const auto window = std::ranges::find(windows_, stage, &Window::stage);
  if (window != windows_.end()) return &*window;
  if (windows_.size() > kMostStages) return nullptr;  // One of them is for inferences.
  windows_.emplace_back().stage = stage;
  return &windows_.back();
}

}  // namespace seatrial
