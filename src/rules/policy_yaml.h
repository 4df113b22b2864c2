#pragma once

// A policy as people write it.

#include <span>
#include <string>
#include <string_view>

#include "policy/envelope.h"
#include "policy/policy.h"

namespace seatrial {

inline constexpr int64_t kHighestPolicyVersion = int64_t{1} << 53;

// Refuses whatever `sign` should, with "line N: " before the cause. That includes a policy that
// has expired by `now`, and one that retires any of its `signers`.
Result<Policy> ParsePolicyYaml(std::string_view yaml, int64_t now = 0,
                               std::span<const PublicKey> signers = {});

// ParsePolicyYaml gives the same policy back, whatever its texts hold. A byte that is not UTF-8,
// which no signed policy can carry, becomes U+FFFD.
std::string PolicyYaml(const Policy& policy);
// The items of a `rules:` list, to paste into one.
std::string RulesYaml(std::span<const Rule> rules);

}  // namespace seatrial
