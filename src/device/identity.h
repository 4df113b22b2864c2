#pragma once

#include <optional>
#include <string>
#include <tuple>

#include "device/system.h"

namespace seatrial {

// Who a device is, read without loading any driver. A field that it does not tell is empty.
struct DeviceIdentity {
  std::string os;  // "android" or "linux".
  std::string manufacturer;
  std::string model;
  std::string soc;  // Off Android, the processor's name.
  std::optional<int> api_level;
  std::string build_fingerprint;  // Off Android, the distribution and the kernel's release.
  std::string vendor_fingerprint;

  static auto Fields(auto& self) {
    return std::tie(self.os, self.manufacturer, self.model, self.soc, self.api_level,
                    self.build_fingerprint, self.vendor_fingerprint);
  }
};

DeviceIdentity ReadIdentity(const System& system);

}  // namespace seatrial
