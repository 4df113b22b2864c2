#pragma once

// What a policy says of one backend on one device. Pure.

#include <cstdint>
#include <string>

#include "device/identity.h"
#include "policy/policy.h"
#include "trial/backend.h"

namespace seatrial {

// What rules can ask about. A field that is empty or 0 is unknown.
struct Facts {
  std::string soc;
  std::string manufacturer;
  std::string device;
  int api = 0;
  std::string fingerprint;
  std::string driver;
  std::string runtime;
  // `model` matches either, and is unknown only without both.
  std::string model_name;
  std::string model_hash;
  // Places the install in each rule's rollout. Without one, it is inside any that is above 0%.
  std::string rollout_seed;

  static Facts Of(const DeviceIdentity& device);
};

// How one rule fared.
struct RuleOutcome {
  bool applies = false;
  std::string why;  // Such as "soc is SM8550, not SM8450" or "driver is unknown".
};

// An unknown attribute never grants an allow and never lifts a deny. Past `policy.expires` no allow
// applies, and no deny ever applies to fp32 XNNPACK. `now` is in seconds since 1970.
RuleOutcome Consider(const Policy& policy, const Rule& rule, const Facts& facts,
                     const Backend& backend, int64_t now);

struct Ruling {
  Effect effect = Effect::kProbe;
  const Rule* rule = nullptr;  // Into the policy; null for kProbe.
};

// The first deny that applies, or else the first allow.
Ruling Judge(const Policy& policy, const Facts& facts, const Backend& backend, int64_t now);

}  // namespace seatrial
