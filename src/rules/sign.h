#pragma once

#include <span>
#include <string>
#include <vector>

#include "rules/keys.h"

namespace seatrial {

// The signed file. Fails where a device would not open it.
Result<std::string> SignPolicy(const Policy& policy, std::span<const SecretKey> keys);

// Fails if `policy` would be too large for a device once it is signed.
Result<> CheckSignedSize(const Policy& policy, size_t signers);

// Fails if a device that holds `held` would refuse `next`.
Result<> CheckSupersedes(const SignedPolicy& held, const Policy& next);

struct SignJob {
  std::string rules_file;
  std::vector<std::string> key_files;
  std::string out;  // It replaces nothing but a signed policy that it supersedes.
};

// A line that says what was signed.
Result<std::string> RunSignJob(const SignJob& job, int64_t now);

}  // namespace seatrial
