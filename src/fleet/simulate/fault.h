#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"

namespace seatrial {

// What an update breaks, on the GPU of one device.
struct SimulatedFault {
  enum class Kind : uint8_t {
    kSlow,
    kSlowStart,
    kAllSlow,  // The CPU too.
    kWrongOutput,
    kInitFailed,
    kCrash,
    kHang,
    kLiar,  // Nothing breaks, but one install floods the fleet with huge times and failures.
  };
  enum class By : uint8_t { kBuild, kDriver, kModel };

  Kind kind = Kind::kSlow;
  // The slowdown [0.15; the liar's, 100], or each install's chance of the failure [0.2].
  std::optional<double> size;
  // Exactly this many run the GPU and then update [50; for a failure, 100].
  std::optional<int64_t> installs;
  std::string soc;  // If empty, a seeded choice among those without a fault.
  By by = By::kBuild;
};

inline constexpr int64_t kMostInstalls = 100'000'000;

// "slow", "slow_start". A failure's name is also that of its count in a batch.
std::string_view NameOf(SimulatedFault::Kind kind);
// "build", "driver", "model".
std::string_view NameOf(SimulatedFault::By by);
inline bool IsFailure(SimulatedFault::Kind kind) {
  return kind >= SimulatedFault::Kind::kWrongOutput && kind <= SimulatedFault::Kind::kHang;
}

// "KIND[:size=15%,installs=50,soc=NAME,by=build|driver|model]".
Result<SimulatedFault> ParseFault(std::string_view text);

}  // namespace seatrial
