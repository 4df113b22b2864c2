#pragma once

#include <functional>
#include <mutex>
#include <string_view>

#include "base/clock.h"
#include "base/error.h"
#include "http/message.h"

namespace seatrial {

// What a server takes from its process. Each is called from many threads.
struct Surroundings {
  std::function<void(std::string_view)> log;
  std::function<Nanos()> now = Now;
  std::function<int64_t()> wall_seconds = WallSeconds;
};

// Runs a job with a rest between runs. A caller that finds it resting or running goes straight on,
// so a slow job holds one thread at most.
class Throttle {
 public:
  Throttle(Nanos rest, const Surroundings& surroundings) : rest_(rest), now_(surroundings.now) {}

  void Offer(const std::function<void()>& job);

 private:
  const Nanos rest_;
  const std::function<Nanos()> now_;
  std::mutex mutex_;
  Nanos next_ = 0;
};

// A refusal that tells the client when to try again.
HttpResponse Later(int status, Nanos wait, std::string_view reason);

// A store's errors may name its hosts and files, so they go to the log and never to a client.
class StoreTrouble {
 public:
  explicit StoreTrouble(const Surroundings& surroundings)
      : log_(surroundings.log), throttle_(10 * kSecond, surroundings) {}

  void Log(const Error& error);
  static HttpResponse Response();

 private:
  const std::function<void(std::string_view)> log_;
  Throttle throttle_;
};

}  // namespace seatrial
