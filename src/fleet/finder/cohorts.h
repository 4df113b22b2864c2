#pragma once

// Sorts installs into cohorts by the changes that they went through.

#include <array>
#include <bitset>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "fleet/finder/finding.h"
#include "fleet/store/store.h"

namespace seatrial {

// The field of `key` that a change replaces.
const std::string& VersionIn(const FleetKey& key, Change change);

// Logarithms of microseconds.
struct TimePair {
  float before = 0;
  float after = 0;
};

// One install, beside itself, on the two sides of one change.
struct Crossing {
  uint32_t install = 0;
  const FleetKey* from = nullptr;
  const FleetKey* to = nullptr;
  std::array<std::optional<TimePair>, 2> times;  // By Measure.
  std::bitset<kMishapCount> mishaps_before;
  std::bitset<kMishapCount> mishaps_after;  // Within as long a time as it had before.
  bool probed_only_after = false;
};

// What the same change did to one install's CPU.
struct Control {
  uint32_t install = 0;
  std::array<std::optional<TimePair>, 2> times;  // By Measure.
};

// The installs of one device that ran one model on one backend, and changed to one version.
struct Cohort {
  const FleetKey& key() const { return *crossings.front().to; }

  Change change = Change::kBuild;
  // Whether each is compared with the version before the last, in case that was bad already.
  bool skips_one = false;
  bool is_baseline = false;
  std::vector<Crossing> crossings;  // One for each install.
  const std::vector<Control>* controls = nullptr;
  size_t installs_after = 0;  // With those that were never seen before the change.
  size_t destination = 0;     // The same for two cohorts that differ only in `skips_one`.
};

class CohortBuilder {
 public:
  explicit CohortBuilder(std::unordered_map<KeyId, FleetKey> keys);

  // All the stints of one install. Those under an unknown key are ignored.
  void AddInstall(std::span<const Stint> stints);
  // In an order that depends on their keys alone. They point into this object.
  std::vector<Cohort> TakeCohorts();

  size_t installs() const { return installs_; }
  bool saw_simulated() const { return saw_simulated_; }

 private:
  static constexpr size_t kChanges = 4;

  struct Tally {
    uint32_t last_seen = 0;  // An install's number.
    uint32_t installs = 0;
    std::array<std::vector<Crossing>, 2> crossings;  // By `skips_one`.
  };
  struct KeyFacts {
    const FleetKey* key = nullptr;
    bool is_baseline = false;
    uint32_t line = 0;  // Shared by the keys that differ only by changes.
    std::array<Tally*, kChanges> tallies{};
  };
  struct Entry {
    const KeyFacts* facts;
    const Stint* stint;
    const Entry* before = nullptr;  // The one that it took over from.
  };
  using ControlKey = std::tuple<std::string_view, std::string_view, std::string_view, int, bool,
                                Change, std::string_view, bool>;

  std::vector<Control>& ControlsFor(const FleetKey& key, Change change, bool skips_one);
  void Cross(const Entry& successor, const Entry& after);

  const std::unordered_map<KeyId, FleetKey> keys_;
  std::unordered_map<KeyId, KeyFacts> facts_;
  std::map<std::tuple<uint32_t, Change, std::string_view>, Tally> tallies_;
  std::map<ControlKey, std::vector<Control>> controls_;
  std::vector<Entry> entries_;  // Of the install in hand.
  uint32_t installs_ = 0;
  bool saw_simulated_ = false;
};

}  // namespace seatrial
