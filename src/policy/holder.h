#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "policy/envelope.h"

namespace seatrial {

struct HeldPolicy {
  Policy policy;
  std::string rollout_seed;  // Made once, and never sent anywhere.
};

// The last good policy, in a state folder. Any number of threads and processes may share one.
class PolicyHolder {
 public:
  static constexpr size_t kMostKeys = 8;

  // `keys` are public keys as text. `app` may be empty.
  static Result<PolicyHolder> Make(std::string state_folder, std::span<const std::string> keys,
                                   std::string app);

  // Stores the policy if it may replace the one held, or is that one, and returns its version. A
  // refusal is bad input, and changes nothing.
  Result<int64_t> Install(std::string_view signed_policy) const;

  // Verifies it anew, since the app's keys may have changed. Nothing if none is held or trusted.
  std::optional<HeldPolicy> Load() const;
  // Cheap, and different after each Install that changed anything.
  std::string Stamp() const;

 private:
  struct Stored;

  Stored Read() const;
  Result<SignedPolicy> Open(std::string_view text, const Stored& stored) const;
  std::vector<PublicKey> TrustedKeys(const Stored& stored) const;

  std::string folder_;
  std::vector<PublicKey> keys_;
  std::string app_;
};

}  // namespace seatrial
