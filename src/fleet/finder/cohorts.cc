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

// Each series is compared only with itself: the guard's runs are colder than the app's.
std::optional<Control> ControlOf(uint32_t install, const Stint& before, const Stint& after) {
  Control control{install, 0, std::numeric_limits<float>::max()};
  float series = 0;
  for (const Timed timed : {Timed::kLatency, Timed::kControl, Timed::kProbe}) {
    const std::optional<TimePair> pair = PairOf(before, after, timed);
    if (!pair) continue;
    control.log_ratio += pair->after - pair->before;
    control.after = std::min(control.after, pair->after);
    ++series;
  }
  if (series == 0) return std::nullopt;
  control.log_ratio /= series;
  return control;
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
  for (size_t i = 1; i < entries_.size(); ++i) {
    const Entry& before = entries_[i - 1];
    const Entry& after = entries_[i];
    if (before.facts->line == after.facts->line && order(before) != order(after))
      Cross(before, after);
  }
}

void CohortBuilder::Cross(const Entry& before, const Entry& after) {
  const std::optional<Change> change = ChangeBetween(*before.facts->key, *after.facts->key);
  if (!change) return;
  std::vector<Crossing>& crossings = after.facts->tallies[static_cast<size_t>(*change)]->crossings;
  if (!crossings.empty() && crossings.back().install == installs_) return;

  const Stint& was = *before.stint;
  const Stint& is = *after.stint;
  Crossing crossing{installs_,
                    before.facts->key,
                    after.facts->key,
                    {PairOf(was, is, Timed::kLatency), PairOf(was, is, Timed::kColdStart)}};
  // Otherwise a version would look worse only for having been in use longer.
  const int64_t equal_time = is.first + std::max<int64_t>(is.first - was.first, 1);
  for (size_t m = 0; m < kMishapCount; ++m) {
    crossing.mishaps_before[m] = was.mishaps[m].has_value();
    crossing.mishaps_after[m] = is.mishaps[m] && *is.mishaps[m] < equal_time;
  }
  crossings.push_back(crossing);

  const std::optional<Control> control =
      after.facts->is_baseline ? ControlOf(installs_, was, is) : std::nullopt;
  if (control) ControlsFor(*after.facts->key, *change).push_back(*control);
}

std::vector<Control>& CohortBuilder::ControlsFor(const FleetKey& key, Change change) {
  return controls_[{key.soc, key.device, key.name, key.variant, key.simulated, change,
                    VersionIn(key, change)}];
}

std::vector<Cohort> CohortBuilder::TakeCohorts() {
  std::vector<Cohort> cohorts;
  for (auto& [which, tally] : tallies_) {
    if (tally.crossings.empty()) continue;
    const Change change = std::get<Change>(which);
    const FleetKey& key = *tally.crossings.front().to;
    cohorts.push_back({change, IsBaseline(key.backend), std::exchange(tally.crossings, {}),
                       &ControlsFor(key, change), tally.installs});
  }
  return cohorts;
}

}  // namespace seatrial
