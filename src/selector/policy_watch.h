#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "policy/holder.h"

namespace seatrial {

// The policy in force for one open model. Thread-safe.
class PolicyWatch {
 public:
  explicit PolicyWatch(PolicyHolder holder) : holder_(std::move(holder)) {}

  // Tells every watch in this process that some policy has been installed.
  static void Announce() { ++announcements; }
  // Whether one has been since the last Refresh. Nearly free.
  bool has_news() const { return heard_ != announcements; }

  // Looks at the disk and the clock, and returns the edition.
  int Refresh(int64_t now);
  // It changes when the policy is replaced, and when it expires.
  int edition() const { return edition_; }

  // Null without a policy.
  std::shared_ptr<const HeldPolicy> current() const;
  // 0 without a policy.
  int64_t version() const;

 private:
  static inline std::atomic<unsigned> announcements = 0;

  const PolicyHolder holder_;
  std::atomic<unsigned> heard_ = 0;
  std::atomic<int> edition_ = 0;
  mutable std::mutex mutex_;
  std::string stamp_;
  std::shared_ptr<const HeldPolicy> current_;
  bool expired_ = false;
};

}  // namespace seatrial
