#include "selector/mandate.h"

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"

namespace seatrial {

Mandate::Mandate(const Subject& subject) : held_(subject.settings().policy->current()) {
  if (!held_ || held_->policy.rules.empty()) return;
  const Settings& settings = subject.settings();
  now_ = settings.platform.wall_seconds();
  facts_ = Facts::Of(ReadIdentity(*settings.platform.system));
  facts_.driver = settings.options.driver_version;
  facts_.runtime = subject.RuntimeName();
  facts_.model_name = settings.options.telemetry.model_name;
  facts_.model_hash = subject.slot().key().model;
  facts_.rollout_seed = held_->rollout_seed;

  std::vector<const Rule*> allowing;
  for (const Backend& backend : subject.Candidates()) {
    const Ruling ruling = RulingOn(backend);
    if (ruling.effect == Effect::kDeny) {
      denials_ += (denials_.empty() ? "" : "; ") + Grounds(backend);
    } else if (ruling.effect == Effect::kAllow) {
      const auto place = std::ranges::upper_bound(allowing, ruling.rule);
      allowed_.insert(allowed_.begin() + (place - allowing.begin()), backend);
      allowing.insert(place, ruling.rule);
    }
  }
  std::string all = denials_;
  for (const Backend& backend : allowed_) all += Grounds(backend);
  if (!all.empty()) digest_ = ContentHash(AsBytes(all));
}

Ruling Mandate::RulingOn(const Backend& backend) const {
  return held_ ? Judge(held_->policy, facts_, backend, now_) : Ruling{};
}

std::string Mandate::Grounds(const Backend& backend) const {
  const Ruling ruling = RulingOn(backend);
  if (ruling.rule == nullptr) return {};
  return Format("{} is {} by rule {} ({})", PublicText(backend),
                ruling.effect == Effect::kDeny ? "denied" : "allowed", ruling.rule->id,
                ruling.rule->reason);
}

Verdict Mandate::Constrain(Verdict verdict) const {
  if (!held_ && !verdict.by_policy) return verdict;
  const Result<Backend> backend = ParseBackend(verdict.backend);
  if (!backend) return verdict;
  const Effect effect = EffectOn(*backend);
  if (effect == Effect::kDeny) {
    verdict.Retreat(Grounds(*backend));
    verdict.by_policy = true;
  } else if (verdict.by_policy && verdict.mandate != digest_ && effect != Effect::kAllow) {
    verdict.Retreat(denials_.empty() ? "the rule that decided has gone, and no race has been run"
                                     : denials_);
    verdict.by_policy = !denials_.empty();
  }
  return verdict;
}

}  // namespace seatrial
