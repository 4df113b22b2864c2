#include "fleet/finder/cohorts.h"

#include <algorithm>
#include <limits>
#include <tuple>

#include "trial/backend.h"

namespace seatrial {
namespace {

auto LineOf(const FleetKey& key) {
  return std::tie(key.simulated, key.name, key.variant, key.soc, key.device, key.backend);
}

bool IsBaseline(const std::string& backend) {
  const Result<Backend> parsed = ParsePublicBackend(backend);
  return parsed && parsed->can_be_baseline();
}

// An OS update brings its own driver, and a model may need its runtime. Nothing if the device and
// the app both changed, since neither could then be blamed.
std::optional<Change> ChangeBetween(const FleetKey& from, const FleetKey& to) {
  const auto first_of = [&](Change main, Change other) -> std::optional<Change> {
    for (const Change change : {main, other}) {
      const std::string& before = VersionIn(from, change);
      const std::string& after = VersionIn(to, change);
      if (before != after && !before.empty() && !after.empty()) return change;
    }
    return std::nullopt;
  };
  const std::optional<Change> device = first_of(Change::kBuild, Change::kDriver);
  const std::optional<Change> app = first_of(Change::kModel, Change::kRuntime);
  if (device && app) return std::nullopt;
  return device ? device : app;
}

std::optional<TimePair> PairOf(const Stint& before, const Stint& after, Timed timed) {
  const auto& [was, is] = std::tie(before.log_medians[static_cast<size_t>(timed)],
                                   after.log_medians[static_cast<size_t>(timed)]);
  if (!was || !is) return std::nullopt;
  return TimePair{*was, *is};
}

// Each series is compared only with itself: the guard's runs are colder than the app's. The result
// has their mean change, and ends at the best of their times.
std::optional<TimePair> CpuLatencyOf(const Stint& before, const Stint& after) {
  float best = std::numeric_limits<float>::max();
  float change = 0;
  float series = 0;
  for (const Timed timed : {Timed::kLatency, Timed::kControl, Timed::kProbe}) {
    const std::optional<TimePair> pair = PairOf(before, after, timed);
    if (!pair) continue;
    change += pair->after - pair->before;
    best = std::min(best, pair->after);
    ++series;
  }
  if (series == 0) return std::nullopt;
  return TimePair{best - change / series, best};
}

bool WasProbed(const Stint& stint) {
  return stint.log_medians[static_cast<size_t>(Timed::kProbe)] ||
         !stint.log_medians[static_cast<size_t>(Timed::kLatency)];
}

}  // namespace

const std::string& VersionIn(const FleetKey& key, Change change) {
  constexpr std::array kFields = {&FleetKey::fingerprint, &FleetKey::driver, &FleetKey::model,
                                  &FleetKey::runtime};
  return key.*kFields[static_cast<size_t>(change)];
}

CohortBuilder::CohortBuilder(std::unordered_map<KeyId, FleetKey> keys) : keys_(std::move(keys)) {
  std::vector<KeyFacts*> sorted;
  for (const auto& [id, key] : keys_) {
    if (key.stage.empty()) sorted.push_back(&(facts_[id] = {&key, IsBaseline(key.backend)}));
  }
  std::ranges::sort(sorted, {}, [](const KeyFacts* facts) { return LineOf(*facts->key); });
  for (size_t i = 0; i < sorted.size(); ++i) {
    KeyFacts& facts = *sorted[i];
    const bool same_line = i > 0 && LineOf(*facts.key) == LineOf(*sorted[i - 1]->key);
    facts.line = same_line ? sorted[i - 1]->line : static_cast<uint32_t>(i);
    for (size_t c = 0; c < kChanges; ++c) {
      const auto change = static_cast<Change>(c);
      facts.tallies[c] = &tallies_[{facts.line, change, VersionIn(*facts.key, change)}];
    }
  }
}

void CohortBuilder::AddInstall(std::span<const Stint> stints) {
  ++installs_;
  entries_.clear();
  for (const Stint& stint : stints) {
    const auto found = facts_.find(stint.key);
    if (found == facts_.end()) continue;
    entries_.push_back({&found->second, &stint});
    saw_simulated_ |= found->second.key->simulated;
    for (Tally* tally : found->second.tallies) {
      if (std::exchange(tally->last_seen, installs_) != installs_) ++tally->installs;
    }
  }
  const auto order = [](const Entry& entry) {
    return std::tuple(entry.facts->line, entry.stint->first, entry.stint->last);
  };
  std::ranges::sort(entries_, {}, order);
  // After a rollback, the version that was last in use is not the one that came last.
  const Entry* in_use = nullptr;
  for (Entry& entry : entries_) {
    if (in_use != nullptr && in_use->facts->line != entry.facts->line) in_use = nullptr;
    if (in_use != nullptr && order(*in_use) != order(entry)) {
      entry.before = in_use;
      Cross(entry, entry);
      if (in_use->before != nullptr) Cross(*in_use, entry);
    }
    if (in_use == nullptr || entry.stint->last >= in_use->stint->last) in_use = &entry;
  }
}

// From the entry that `successor` took over from.
void CohortBuilder::Cross(const Entry& successor, const Entry& after) {
  const Entry& before = *successor.before;
  const bool skips_one = &successor != &after;
  const std::optional<Change> change = ChangeBetween(*before.facts->key, *after.facts->key);
  if (!change) return;
  if (skips_one && ChangeBetween(*successor.facts->key, *after.facts->key) != change) return;
  std::vector<Crossing>& crossings =
      after.facts->tallies[static_cast<size_t>(*change)]->crossings[skips_one ? 1 : 0];
  if (!crossings.empty() && crossings.back().install == installs_) return;

  const Stint& was = *before.stint;
  const Stint& is = *after.stint;
  Crossing crossing{.install = installs_,
                    .from = before.facts->key,
                    .to = after.facts->key,
                    .times = {PairOf(was, is, Timed::kLatency), PairOf(was, is, Timed::kColdStart)},
                    .probed_only_after = WasProbed(is) && !WasProbed(was)};
  // Otherwise a version would look worse only for having been in use longer.
  const int64_t equal_time = is.first + std::max<int64_t>(successor.stint->first - was.first, 1);
  for (size_t m = 0; m < kMishapCount; ++m) {
    crossing.mishaps_before[m] = was.mishaps[m].has_value();
    crossing.mishaps_after[m] = is.mishaps[m] && *is.mishaps[m] < equal_time;
  }
  crossings.push_back(crossing);
  if (!after.facts->is_baseline) return;
  ControlsFor(*after.facts->key, *change, skips_one)
      .push_back({installs_, {CpuLatencyOf(was, is), PairOf(was, is, Timed::kColdStart)}});
}

std::vector<Control>& CohortBuilder::ControlsFor(const FleetKey& key, Change change,
                                                 bool skips_one) {
  return controls_[{key.soc, key.device, key.name, key.variant, key.simulated, change,
                    VersionIn(key, change), skips_one}];
}

std::vector<Cohort> CohortBuilder::TakeCohorts() {
  std::vector<Cohort> cohorts;
  for (auto& [which, tally] : tallies_) {
    const size_t destination = cohorts.size();
    for (const bool skips_one : {false, true}) {
      std::vector<Crossing>& crossings = tally.crossings[skips_one ? 1 : 0];
      if (crossings.empty()) continue;
      const Change change = std::get<Change>(which);
      const FleetKey& key = *crossings.front().to;
      cohorts.push_back({change, skips_one, IsBaseline(key.backend), std::exchange(crossings, {}),
                         &ControlsFor(key, change, skips_one), tally.installs, destination});
    }
  }
  return cohorts;
}

}  // namespace seatrial
