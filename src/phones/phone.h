#pragma once

#include <memory>
#include <string>
#include <vector>

#include "device/cpu.h"
#include "device/identity.h"
#include "job/trial_result.h"
#include "phones/adb.h"
#include "phones/lab_file.h"

namespace seatrial {

// A phone that adb can use, as it was when it was asked.
struct Phone {
  LabPhone label;  // Its `abi` is the first of `abis`.
  DeviceIdentity identity;
  std::string android_release;    // Such as "14".
  std::vector<std::string> abis;  // The best first.
  CpuLayout cpu;                  // With no clusters if its shell cannot read them.
  // Its properties, and its files and commands over adb.
  std::shared_ptr<const System> system;
};

Result<Phone> IdentifyPhone(const Adb& adb, const LabFile& lab);

}  // namespace seatrial
