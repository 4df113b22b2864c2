#include "fleet/simulate/fault.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/text.h"
#include "job/flag_values.h"

namespace seatrial {
namespace {

constexpr std::array<std::string_view, 8> kKinds = {
    "slow", "slow_start", "all_slow", "wrong_output", "init_failed", "crash", "hang", "liar"};
constexpr std::array<std::string_view, 3> kUpdates = {"build", "driver", "model"};

template <typename Enum>
Result<Enum> ParseName(std::string_view text, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, text);
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  const std::vector<std::string> choices(names.begin(), names.end());
  return BadInput("'{}' is not one of {}", text, Join(choices, ", "));
}

// Unlike a share, a slowdown can pass 100%.
Result<double> ParseSize(std::string_view text) {
  if (text.ends_with('%')) {
    if (const auto percent = ParseReal(text.substr(0, text.size() - 1))) return *percent / 100;
  }
  return ParseShare(text);
}

Result<> SetOption(SimulatedFault& fault, std::string_view key, std::string_view value) {
  if (key == "size") {
    SEATRIAL_ASSIGN(fault.size, ParseSize(value));
  } else if (key == "installs") {
    SEATRIAL_ASSIGN(fault.installs, ParseCount(value, kMostInstalls));
  } else if (key == "soc") {
    fault.soc = value;
  } else if (key == "by") {
    SEATRIAL_ASSIGN(fault.by, ParseName<SimulatedFault::By>(value, kUpdates));
  } else {
    return BadInput("'{}' is not one of size, installs, soc, by", key);
  }
  return {};
}

}  // namespace

std::string_view NameOf(SimulatedFault::Kind kind) { return kKinds[static_cast<size_t>(kind)]; }
std::string_view NameOf(SimulatedFault::By by) { return kUpdates[static_cast<size_t>(by)]; }

Result<SimulatedFault> ParseFault(std::string_view text) {
  SimulatedFault fault;
  const size_t colon = text.find(':');
  SEATRIAL_ASSIGN(fault.kind, ParseName<SimulatedFault::Kind>(Trim(text.substr(0, colon)), kKinds));
  if (colon == std::string_view::npos) return fault;
  std::set<std::string_view> given;
  for (const std::string_view option : Split(text.substr(colon + 1), ',')) {
    const size_t equals = option.find('=');
    const std::string_view key = Trim(option.substr(0, equals));
    const std::string_view value = Trim(option.substr(equals + 1));
    if (equals == std::string_view::npos || value.empty()) {
      return BadInput("'{}' is not KEY=VALUE, such as size=15%", option);
    }
    if (!given.insert(key).second) return BadInput("'{}' is given twice", key);
    SEATRIAL_TRY(SetOption(fault, key, value));
  }
  return fault;
}

}  // namespace seatrial
