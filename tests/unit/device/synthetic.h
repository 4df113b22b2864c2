#pragma once

// Synthetic `dumpsys` output, laid out as Android's source prints it. None is from a device.

#include <string>

#include "base/text.h"

namespace seatrial {

inline std::string SyntheticThermal(int status, std::string_view skin) {
  return Format(
      "IsStatusOverride: false\n"
      "ThermalEventListeners:\n\tcallbacks: 1\n"
      "Thermal Status: {}\n"
      "Cached temperatures:\n"
      "\tTemperature{{mValue=88.0, mType=0, mName=big, mStatus=0}}\n"
      "\tTemperature{{mValue=49.0, mType=3, mName=skin, mStatus=3}}\n"
      "HAL Ready: true\n"
      "HAL connection:\n\tThermalHAL 2.0 connected: yes\n"
      "Current temperatures from HAL:\n"
      "\tTemperature{{mValue=41.5, mType=0, mName=little, mStatus=0}}\n"
      "\tTemperature{{mValue=52.25, mType=0, mName=big, mStatus=0}}\n"
      "\tTemperature{{mValue=-3.4028235E38, mType=0, mName=asleep, mStatus=0}}\n"
      "\tTemperature{{mValue=60.0, mType=1, mName=gpu, mStatus=0}}\n"
      "\tTemperature{{mValue=70.0, mType=-1, mName=skin-model, mStatus=0}}\n"
      "\tTemperature{{mValue=95.0, mType=8, mName=soc, mStatus=0}}\n"
      "\tTemperature{{mValue={}, mType=3, mName=skin, mStatus=0}}\n"
      "Current cooling devices from HAL:\n"
      "\tCoolingDevice{{mValue=99, mType=0, mName=fan}}\n"
      "Temperature static thresholds from HAL:\n"
      "\tTemperatureThreshold{{mType=3, mName=skin, mHotThrottlingThresholds=[NaN, 39.0]}}\n",
      status, skin);
}

inline std::string SyntheticBattery(int tenths_celsius = 305) {
  return Format(
      "Current Battery Service state:\n"
      "  AC powered: false\n  USB powered: false\n  Wireless powered: false\n"
      "  Dock powered: false\n"
      "  Max charging voltage: 5000000\n  Charge counter: 2500000\n"
      "  status: 3\n  present: true\n  Capacity level: 3\n  level: 62\n  scale: 100\n"
      " The last voltage value sent via the battery changed broadcast: 4100\n"
      "  voltage: 3900\n  temperature: {}\n  Maximum capacity: 4000000\n",
      tenths_celsius);
}

inline std::string Replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace seatrial
