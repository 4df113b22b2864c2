#include "policy/ruling.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/hash.h"
#include "base/text.h"
#include "policy/pattern.h"

namespace seatrial {
namespace {

// In this order, "all of" is the least and "any of" the greatest.
enum class Truth : uint8_t { kNo, kUnknown, kYes };

struct Answer {
  Truth truth = Truth::kYes;
  std::string why;
};

// Empty also for an attribute of a later release.
std::string ValueOf(const Facts& facts, std::string_view attribute) {
  const std::array<std::string, kAttributes.size()> values = {
      facts.soc,         facts.manufacturer,
      facts.device,      facts.api > 0 ? Format("{}", facts.api) : "",
      facts.fingerprint, facts.driver,
      facts.runtime,     facts.model_name.empty() ? facts.model_hash : facts.model_name};
  const auto* found = std::ranges::find(kAttributes, attribute);
  return found != kAttributes.end() ? values[found - kAttributes.begin()] : "";
}

Answer Ask(const Facts& facts, const std::string& attribute,
           std::span<const std::string> patterns) {
  const std::string value = ValueOf(facts, attribute);
  if (value.empty()) return {Truth::kUnknown, attribute + " is unknown"};
  bool unsure = false;
  for (const std::string& pattern : patterns) {
    const std::optional<bool> matched = MatchPattern(pattern, value);
    if (matched == true ||
        (attribute == "model" && MatchPattern(pattern, facts.model_hash) == true)) {
      return {Truth::kYes, Format("{} is {}", attribute, value)};
    }
    unsure |= !matched;
  }
  return {unsure ? Truth::kUnknown : Truth::kNo,
          Format("{} is {}, {} {}", attribute, value,
                 unsure ? "which cannot be compared with" : "not", Join(patterns, " or "))};
}

// Explained by the conditions that settle it.
Answer AskAll(const Facts& facts, const Conditions& conditions) {
  Answer all;
  for (const auto& [attribute, patterns] : conditions) {
    const Answer one = Ask(facts, attribute, patterns);
    if (one.truth < all.truth || all.why.empty()) {
      all = one;
    } else if (one.truth == all.truth) {
      all.why += " and " + one.why;
    }
  }
  return all;
}

// Devices keep their places between releases only while this stays as it is.
bool IsInRollout(const Rule& rule, std::string_view seed) {
  if (seed.empty()) return rule.rollout > 0;
  const std::string hash = ContentHash(AsBytes(Format("{}/{}", seed, rule.id)));
  return ParseInteger<int64_t>(hash.substr(0, 12), 16).value_or(0) % Rule::kEveryone < rule.rollout;
}

}  // namespace

Facts Facts::Of(const DeviceIdentity& device) {
  return {device.soc, device.manufacturer, device.model, device.api_level.value_or(0),
          device.build_fingerprint};
}

RuleOutcome Consider(const Policy& policy, const Rule& rule, const Facts& facts,
                     const Backend& backend, int64_t now) {
  const bool denies = rule.effect == Effect::kDeny;
  const Result<Backend> pattern = ParsePublicBackend(rule.backend);
  if (!pattern || !Covers(*pattern, backend)) return {false, "it is about " + rule.backend};
  if (denies && backend.can_be_baseline()) return {false, "fp32 XNNPACK cannot be denied"};
  if (!denies && now >= policy.expires) return {false, "the policy has expired"};

  const Answer when = AskAll(facts, rule.when);
  if (when.truth == Truth::kNo) return {false, when.why};
  if (when.truth == Truth::kUnknown && !denies) return {false, when.why + ", which grants nothing"};
  const Answer unless = rule.unless.empty() ? Answer{Truth::kNo} : AskAll(facts, rule.unless);
  if (unless.truth == Truth::kYes) return {false, "its exception holds: " + unless.why};
  if (unless.truth == Truth::kUnknown && !denies)
    return {false, "its exception may hold: " + unless.why};
  if (!IsInRollout(rule, facts.rollout_seed)) return {false, "this install is outside its rollout"};

  std::string why = rule.when.empty() ? "it is for every device" : when.why;
  if (when.truth == Truth::kUnknown) why += ", which lifts no deny";
  if (unless.truth == Truth::kUnknown) why += Format("; {}, which lifts no deny", unless.why);
  return {true, why};
}

Ruling Judge(const Policy& policy, const Facts& facts, const Backend& backend, int64_t now) {
  for (const Effect effect : {Effect::kDeny, Effect::kAllow}) {
    for (const Rule& rule : policy.rules) {
      if (rule.effect == effect && Consider(policy, rule, facts, backend, now).applies)
        return {effect, &rule};
    }
  }
  return {};
}

}  // namespace seatrial
