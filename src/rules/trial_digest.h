#pragma once

// The part of a `seatrial.trial/1` file that rules are drafted from.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "policy/ruling.h"
#include "trial/evidence.h"

namespace seatrial {

// One model on one device.
struct TrialDigest {
  struct Attempt {
    Backend backend;
    Status status = Status::kUntried;  // Also for a status of a later release.
    std::string reason;
    bool outputs_checked = false;
    bool software_gpu = false;
    bool chosen = false;
    std::optional<double> cost_ratio;  // A launch's time over the baseline's.
  };

  Facts facts;
  std::vector<Attempt> attempts;
  bool not_a_phone = false;  // Its identity is only claimed.
};

Result<std::vector<TrialDigest>> DigestTrialJson(std::string_view json);

}  // namespace seatrial
