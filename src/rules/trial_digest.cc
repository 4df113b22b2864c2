#include "rules/trial_digest.h"

#include <map>

#include <nlohmann/json.hpp>

namespace seatrial {
namespace {

using Json = nlohmann::json;

// Null if it is absent. Nothing is copied, as a copy recurses however deep the file is nested.
const Json& Field(const Json& object, const char* name) {
  static const Json absent;
  return object.is_object() && object.contains(name) ? object[name] : absent;
}

std::string TextAt(const Json& object, const char* name) {
  const Json& field = Field(object, name);
  return field.is_string() ? field.get<std::string>() : "";
}

Status StatusNamed(std::string_view name) {
  for (int i = 0; i <= static_cast<int>(Status::kInterrupted); ++i) {
    if (NameOf(static_cast<Status>(i)) == name) return static_cast<Status>(i);
  }
  return Status::kUntried;
}

Result<TrialDigest> Digest(const Json& run) {
  const Json& device = Field(run, "device");
  const Json& decision = Field(run, "decision");
  TrialDigest digest = {{.soc = TextAt(device, "soc"),
                         .device = TextAt(device, "model"),
                         .fingerprint = TextAt(device, "fingerprint"),
                         .model_name = TextAt(Field(run, "model"), "name"),
                         .model_hash = TextAt(Field(run, "model"), "hash")}};
  digest.not_a_phone = !TextAt(device, "not_a_phone").empty();
  if (digest.facts.model_hash.empty())
    return BadInput("a run has no model.hash; `seatrial import` needs --model to know it");
  std::map<std::string, double> costs;
  for (const Json& standing : Field(decision, "standings")) {
    const Json& cost = Field(standing, "cost_ratio");
    if (cost.is_number()) costs[TextAt(standing, "backend")] = cost.get<double>();
  }
  const std::string chosen = TextAt(decision, "backend");
  for (const Json& evidence : Field(run, "evidence")) {
    const std::string backend = TextAt(evidence, "backend");
    const std::string status = TextAt(evidence, "status");
    if (backend.empty() || status.empty()) return BadInput("evidence needs a backend and a status");
    TrialDigest::Attempt& attempt = digest.attempts.emplace_back();
    SEATRIAL_ASSIGN(attempt.backend, ParseBackend(backend));
    attempt.status = StatusNamed(status);
    attempt.reason = TextAt(evidence, "reason");
    attempt.outputs_checked = Field(evidence, "outputs_checked") == true;
    attempt.software_gpu = Field(Field(evidence, "gpu"), "software") == true;
    attempt.chosen = backend == chosen;
    if (costs.contains(backend)) attempt.cost_ratio = costs[backend];
  }
  return digest;
}

}  // namespace

Result<std::vector<TrialDigest>> DigestTrialJson(std::string_view json) {
  const Json parsed = Json::parse(json, nullptr, false);
  if (parsed.is_discarded()) return BadInput("this is not JSON, or it is cut short");
  if (TextAt(parsed, "format") != "seatrial.trial/1" || !Field(parsed, "runs").is_array()) {
    return BadInput("this is not seatrial.trial/1, which `seatrial trial --json` writes");
  }
  std::vector<TrialDigest> digests;
  for (const Json& run : parsed["runs"]) {
    SEATRIAL_ASSIGN(digests.emplace_back(), Digest(run));
  }
  return digests;
}

}  // namespace seatrial
