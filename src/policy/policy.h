#pragma once

// What a signed policy says. docs/policy.md describes the YAML that people write.

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace seatrial {

enum class Effect : uint8_t { kProbe, kAllow, kDeny };

// "probe", "allow" or "deny".
std::string_view NameOf(Effect effect);

inline constexpr std::array<std::string_view, 8> kAttributes = {
    "soc", "manufacturer", "device", "api", "fingerprint", "driver", "runtime", "model"};

// By attribute, all of which must hold. Of an attribute's patterns, any one may.
using Conditions = std::map<std::string, std::vector<std::string>>;

struct Rule {
  static constexpr int kEveryone = 10'000;

  std::string id;
  std::string reason;
  Effect effect = Effect::kDeny;  // Never kProbe.
  std::string backend;            // As PublicText writes one. A key left out matches anything.
  Conditions when;
  Conditions unless;
  int rollout = kEveryone;  // Installs in 10,000.

  bool operator==(const Rule&) const = default;
};

struct Policy {
  static constexpr size_t kMostRules = 1000;

  int64_t version = 0;
  int64_t expires = 0;  // Seconds since 1970.
  std::string app;      // Empty for any app.
  std::vector<Rule> rules;
  std::vector<std::string> retire_keys;  // Public keys that a device stops trusting for good.

  bool operator==(const Policy&) const = default;
};

// The JSON that is signed.
std::string EncodePolicy(const Policy& policy);
// Fields that a later release may add are ignored.
Result<Policy> DecodePolicy(std::string_view json);

}  // namespace seatrial
