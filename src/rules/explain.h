#pragma once

// What a policy does with one backend on one device, and why.

#include <optional>
#include <string>
#include <vector>

#include "policy/ruling.h"

namespace seatrial {

struct Explanation {
  struct Outcome {
    std::string backend;
    std::optional<Rule> rule;  // None leaves it to the probe.
    std::string reason;

    Effect effect() const { return rule ? rule->effect : Effect::kProbe; }
  };
  struct Considered {
    Rule rule;
    RuleOutcome outcome;
  };

  int64_t version = 0;
  int64_t expires = 0;
  bool expired = false;
  std::string app;
  Facts facts;
  Outcome outcome;                 // For an install inside every rollout.
  std::optional<Outcome> control;  // For one outside the deciding rule's, if that is partial.
  // For backends that add keys which the one asked about leaves out, where another rule decides.
  std::vector<Outcome> narrower;
  std::vector<Considered> considered;  // Each rule about this kind of backend.
};

Explanation Explain(const Policy& policy, const Facts& facts, const Backend& backend, int64_t now);

std::string ExplanationText(const Explanation& explanation);
// seatrial.explain/1.
std::string ExplanationJson(const Explanation& explanation);

struct ExplainJob {
  std::string policy_file;
  std::vector<std::string> key_files;
  std::string props_file;
  Backend backend;
  std::vector<std::string> model;  // Its name, its hash, or both.
  std::string driver;
  std::string runtime;
  std::string app;

  std::vector<std::string> Inputs() const;
};

// As an app offers a backend or as a rule names one.
Result<Backend> ParseEitherBackend(std::string_view text);

// Bad input if a device would refuse the policy.
Result<Explanation> RunExplainJob(const ExplainJob& job, int64_t now);

}  // namespace seatrial
