#pragma once

#include <optional>
#include <string_view>
#include <tuple>

#include "device/system.h"

namespace seatrial {

// Each field is absent where the device does not tell, which never means that it is cool.
struct Thermal {
  std::optional<int> status;  // Android's, from 0 for none to 6 for shutdown.
  std::optional<double> skin_celsius;
  std::optional<double> cpu_celsius;  // The hottest core's.

  static auto Fields(auto& self) {
    return std::tie(self.status, self.skin_celsius, self.cpu_celsius);
  }
};

// "none", "light", "moderate", "severe", "critical", "emergency", "shutdown".
std::string_view ThermalStatusName(int status);

// The output of `dumpsys thermalservice`.
Thermal ParseThermalService(std::string_view text);
// From the thermal service on Android, and otherwise from the kernel's thermal zones.
Thermal ReadThermal(const System& system);

// The highest frequency that any core runs at now, and the highest that any is allowed now.
struct CpuSpeed {
  std::optional<int> khz;
  std::optional<int> limit_khz;

  static auto Fields(auto& self) { return std::tie(self.khz, self.limit_khz); }
};

struct CpuLayout;
// Of the layout's fastest cluster.
CpuSpeed ReadCpuSpeed(const System& system, const CpuLayout& layout);

}  // namespace seatrial
