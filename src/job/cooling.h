#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "base/cancel.h"
#include "base/clock.h"
#include "device/system.h"

namespace seatrial {

// When a device is cool enough to measure.
struct CoolingPlan {
  int most_status = 0;                        // Android's thermal status.
  std::optional<double> most_celsius = 36.0;  // Of its skin, or else of its battery.
  Nanos patience = 600 * kSecond;

  static auto Fields(auto& self) {
    return std::tie(self.most_status, self.most_celsius, self.patience);
  }
};

struct Cooled {
  enum class How : uint8_t { kCool, kUnknown, kStillWarm };

  How how = How::kCool;
  std::string warning;  // A sentence, unless it is cool.
};

// Tells `progress` what it is waiting for. The only error is kCancelled.
Result<Cooled> WaitUntilCool(const System& system, const CoolingPlan& plan,
                             const Cancellation* cancellation,
                             const std::function<void(std::string_view)>& progress,
                             Nanos between_readings = 2 * kSecond);

}  // namespace seatrial
