#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "verdict/key.h"

namespace seatrial {

// Why a backend is out of use on this device, and until when. Times are seconds since 1970.
struct Setback {
  static constexpr int kFirstLastingUnproven = 3;

  std::string backend;
  std::string status;
  std::string reason;
  // False where circumstances may be to blame: a kill by the system, heat, a busy screen.
  bool proven = true;
  int64_t at = 0;
  int count = 1;         // Under this key, of the same `proven`.
  bool retried = false;  // It expired, and the backend has been given another chance.
  int other_count = 0;   // Of the other `proven`.

  // A proven one lasts a day, then 4, 16 and 64, and the fifth for good. An unproven one is at
  // first over by the next launch, and never lasts more than 64 days.
  bool HasExpired(int64_t now) const;
};

// A decision as a device keeps it. Backends are in their written form.
struct Verdict {
  VerdictKey key;
  bool complete = false;  // If not, the probe has more to do.
  std::string backend;    // Empty until there is a decision.
  std::string baseline;
  std::string reason;
  int64_t invocations = 0;  // What the decision was made for.
  // As the probe measured them.
  std::optional<Nanos> cold_start;
  std::optional<Nanos> p90;
  std::optional<Nanos> baseline_p90;
  std::vector<Setback> setbacks;  // At most one a backend.
  std::string mandate;  // A digest of the rules that it was reached under; empty for none.
  bool by_policy =
      false;  // A rule allowed the choice, or it is the baseline and a rule denied another.

  // The one that keeps `which` out of use, expired or not.
  const Setback* StandingSetback(std::string_view which) const;
  // Puts the baseline in the choice's place until the probe decides again.
  void Retreat(std::string why);
  // Adds to the backend's record. If it was the choice, the verdict retreats. A backend that is
  // already out of use is not counted twice.
  void Record(Setback setback);
};

std::string EncodeVerdict(const Verdict& verdict);
std::optional<Verdict> DecodeVerdict(std::string_view json);

}  // namespace seatrial
