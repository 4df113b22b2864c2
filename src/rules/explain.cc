#include "rules/explain.h"

#include <set>

#include "base/text.h"

namespace seatrial {
namespace {

Explanation::Outcome Decide(const Policy& policy, const Facts& facts, const Backend& backend,
                            int64_t now) {
  const Rule* rule = Judge(policy, facts, backend, now).rule;
  if (rule == nullptr) {
    return {PublicText(backend), std::nullopt,
            "no rule applies, so the device's own probe decides"};
  }
  return {PublicText(backend), *rule, rule->reason};
}

// `backend`, with the keys that it leaves out set as `pattern` sets them.
Backend Narrowed(Backend backend, const Backend& pattern) {
  if (!backend.precision) backend.precision = pattern.precision;
  if (!backend.threads) backend.threads = pattern.threads;
  if (!backend.engine) backend.engine = pattern.engine;
  if (backend.api == GpuApi::kDefault) backend.api = pattern.api;
  if (backend.name.empty()) backend.name = pattern.name;
  return backend;
}

}  // namespace

Explanation Explain(const Policy& policy, const Facts& facts, const Backend& backend, int64_t now) {
  Explanation result = {policy.version, policy.expires, now >= policy.expires,
                        policy.app,     facts,          Decide(policy, facts, backend, now)};
  const std::optional<Rule>& deciding = result.outcome.rule;
  if (deciding && deciding->rollout < Rule::kEveryone) {
    Policy rest = policy;
    std::erase(rest.rules, *deciding);
    result.control = Decide(rest, facts, backend, now);
  }
  std::set<Backend> narrower;
  for (const Rule& rule : policy.rules) {
    const Result<Backend> pattern = ParsePublicBackend(rule.backend);
    if (!pattern || pattern->kind != backend.kind) continue;
    RuleOutcome outcome = Consider(policy, rule, facts, backend, now);
    const Backend narrowed = Narrowed(backend, *pattern);
    if (outcome.applies && rule != deciding) {
      outcome.why += Format(", but {} comes first", deciding->id);
    } else if (!Covers(*pattern, backend) && Covers(*pattern, narrowed)) {
      const RuleOutcome there = Consider(policy, rule, facts, narrowed, now);
      outcome.why =
          Format("it sets a key that {} leaves out; it {} to {}: {}", PublicText(backend),
                 there.applies ? "applies" : "does not apply", PublicText(narrowed), there.why);
      if (there.applies) narrower.insert(narrowed);
    }
    result.considered.push_back({rule, std::move(outcome)});
  }
  for (const Backend& narrowed : narrower) {
    Explanation::Outcome outcome = Decide(policy, facts, narrowed, now);
    if (outcome.rule != deciding) result.narrower.push_back(std::move(outcome));
  }
  return result;
}

}  // namespace seatrial
