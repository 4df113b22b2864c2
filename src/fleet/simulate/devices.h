#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.h"

namespace seatrial {

struct SimulatedDevice {
  std::string soc;
  std::string manufacturer;
  std::string device;
  int api = 0;                   // Drawn if 0.
  std::optional<double> weight;  // Its popularity. Without one, Zipf's law on a seeded rank.
};

inline constexpr int kMostDevices = 100'000;

// One to three devices on each of the SoCs "Madeup-1", "Madeup-2" and so on.
std::vector<SimulatedDevice> MadeUpDevices(int socs);

// A folder of getprop dumps, or a CSV file, as docs/simulate.md describes.
Result<std::vector<SimulatedDevice>> ReadDevices(const std::string& path);

}  // namespace seatrial
