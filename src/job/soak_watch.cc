#include "job/soak_watch.h"

#include <algorithm>
#include <iterator>

namespace seatrial {
namespace {

constexpr int kCritical = 4;

}  // namespace

SoakWatch::SoakWatch(const System& system, const CpuLayout& cpu, const std::string& package,
                     Nanos origin)
    : system_(system), cpu_(cpu), origin_(origin) {
  if (!package.empty()) {
    if (Result<FrameWatch> frames = FrameWatch::Start(system, package)) {
      frames_.emplace(std::move(*frames));
    } else {
      period_.frames_problem = frames.error().message;
    }
  }
  Sample();
  start_ = Now();
  thread_ = std::thread(&SoakWatch::SampleUntilStopped, this);
}

SoakPeriod SoakWatch::Finish(std::vector<SensorSample>& samples) {
  period_.start = ToSeconds(start_ - origin_);
  period_.end = ToSeconds(Now() - origin_);
  Stop();
  if (frames_) {
    if (const Result<FrameStats> frames = frames_->Finish()) {
      period_.frames = *frames;
    } else {
      period_.frames_problem = frames.error().message;
    }
  }
  Sample();
  std::ranges::move(samples_, std::back_inserter(samples));
  return period_;
}

void SoakWatch::Sample() {
  SensorSample& sample = samples_.emplace_back();
  // First, since asking a service wakes cores and raises their frequency.
  sample.cpu = ReadCpuSpeed(system_, cpu_);
  sample.thermal = ReadThermal(system_);
  sample.power.battery = ReadBattery(system_);
  sample.power.rapl = ReadRapl(system_);
  sample.power.seconds = ToSeconds(Now() - origin_);
  if (sample.thermal.status >= kCritical) overheated_ = true;
}

void SoakWatch::SampleUntilStopped() {
  while (true) {
    const std::chrono::nanoseconds rest(kSecond - (Now() - start_) % kSecond);
    if (std::unique_lock lock(mutex_); wake_.wait_for(lock, rest, [this] { return stopping_; }))
      return;
    Sample();
    if (frames_) frames_->Poll();
  }
}

void SoakWatch::Stop() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

}  // namespace seatrial
