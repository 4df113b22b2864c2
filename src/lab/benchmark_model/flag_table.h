#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace seatrial::benchmark_model {

struct FlagSpec {
  enum Type : uint8_t { kSwitch, kInteger, kReal, kText };

  std::string_view name;
  Type type = kText;
  std::string_view preset;  // The default, as a log shows it: a switch is 0 or 1.
  std::string_view label;   // Google's, for the log; empty to stay out of it.
  std::string_view help;    // Empty for a flag that is accepted only at its default.

  bool honoured() const { return !help.empty(); }
};

// In the order of the log.
std::span<const FlagSpec> AllFlags();

}  // namespace seatrial::benchmark_model
