#pragma once

// What `seatrial devices` finds and prints.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "device/power.h"
#include "device/thermal.h"
#include "phones/phone.h"

namespace seatrial {

struct ListedPhone {
  AdbEntry entry;
  std::optional<Phone> phone;
  std::string problem;  // Why there is no `phone`, and what to do about it.
  std::optional<Battery> battery;
  Thermal thermal;
};

// All that adb knows, asked at once: by tier, then by serial, with those that cannot be used last.
// One phone's trouble is its `problem`, and never an error.
Result<std::vector<ListedPhone>> ListPhones(const LabFile& lab, const Cancellation* cancellation);

std::string ListingText(std::span<const ListedPhone> phones);
// The "seatrial.devices/1" document; docs/lab.md describes it.
std::string ListingJson(std::span<const ListedPhone> phones);

}  // namespace seatrial
