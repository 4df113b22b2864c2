#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "device/cpu.h"
#include "job/soak_record.h"

namespace seatrial {

inline double ToSeconds(Nanos nanos) { return static_cast<double>(nanos) / kSecond; }

// Reads the sensors and an app's frames once a second for one period of a soak, on a thread of its
// own. It does the same work idle and under load, so that its cost cancels out.
class SoakWatch {
 public:
  // Times count from `origin`, by Now(). The period starts when this returns.
  SoakWatch(const System& system, const CpuLayout& cpu, const std::string& package, Nanos origin);
  SoakWatch(const SoakWatch&) = delete;
  SoakWatch& operator=(const SoakWatch&) = delete;
  ~SoakWatch() { Stop(); }

  Nanos start() const { return start_; }
  // Whether the thermal status has been critical, or worse.
  bool overheated() const { return overheated_; }

  // Ends the period, and appends its samples to `samples`.
  SoakPeriod Finish(std::vector<SensorSample>& samples);

 private:
  void Sample();
  void SampleUntilStopped();
  void Stop();

  const System& system_;
  const CpuLayout& cpu_;
  Nanos origin_;
  Nanos start_ = 0;
  std::optional<FrameWatch> frames_;
  SoakPeriod period_;
  std::vector<SensorSample> samples_;
  std::atomic<bool> overheated_ = false;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace seatrial
