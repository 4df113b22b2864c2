#include "selector/policy_watch.h"

#include <utility>

namespace seatrial {

int PolicyWatch::Refresh(int64_t now) {
  const std::lock_guard lock(mutex_);
  const unsigned announced = announcements;
  std::string stamp = holder_.Stamp();
  // What cannot be read just now must not lift a deny.
  if (std::optional<HeldPolicy> held = stamp != stamp_ ? holder_.Load() : std::nullopt) {
    current_ = std::make_shared<const HeldPolicy>(std::move(*held));
    stamp_ = std::move(stamp);
    ++edition_;
  }
  const bool expired = current_ && now >= current_->policy.expires;
  if (std::exchange(expired_, expired) != expired) ++edition_;
  heard_ = announced;
  return edition_;
}

std::shared_ptr<const HeldPolicy> PolicyWatch::current() const {
  const std::lock_guard lock(mutex_);
  return current_;
}

int64_t PolicyWatch::version() const {
  const std::shared_ptr<const HeldPolicy> held = current();
  return held ? held->policy.version : 0;
}

}  // namespace seatrial
