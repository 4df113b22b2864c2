#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

#include "device/system.h"

namespace seatrial {

// Charge and current are as the device gives them: they should be in uAh and uA, negative when it
// discharges, but some give mAh or mA, or the other sign.
struct Battery {
  bool powered = false;  // On a cable or a pad, or told to pretend otherwise.
  std::optional<int> percent;
  std::optional<double> celsius;
  std::optional<int> millivolts;
  std::optional<int64_t> raw_charge;
  std::optional<int64_t> raw_current;
  std::optional<int64_t> raw_capacity;  // When full.

  static auto Fields(auto& self) {
    return std::tie(self.powered, self.percent, self.celsius, self.millivolts, self.raw_charge,
                    self.raw_current, self.raw_capacity);
  }
};

// The output of `dumpsys battery`. Nothing if it is not that, or if there is no battery.
std::optional<Battery> ParseBatteryService(std::string_view text);
// From the battery service on Android, with what /sys/class/power_supply adds; or from that alone.
std::optional<Battery> ReadBattery(const System& system);

// Linux's RAPL counter of one processor package. It wraps at `range_uj`.
struct RaplCounter {
  int64_t energy_uj = 0;
  int64_t range_uj = 0;

  static auto Fields(auto& self) { return std::tie(self.energy_uj, self.range_uj); }
};

// One for each package, and none for their parts. Empty if they cannot be read.
std::vector<RaplCounter> ReadRapl(const System& system);

// All the power sources at one moment.
struct PowerSample {
  double seconds = 0;  // Since the soak began.
  std::optional<Battery> battery;
  std::vector<RaplCounter> rapl;

  static auto Fields(auto& self) { return std::tie(self.seconds, self.battery, self.rapl); }
};

}  // namespace seatrial
