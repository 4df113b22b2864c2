#include "device/getprop.h"
#include "rules/explain.h"
#include "rules/keys.h"
#include "rules/user_file.h"

namespace seatrial {
namespace {

constexpr size_t kMaxFileBytes = 4 << 20;

Result<Policy> ReadPolicy(const ExplainJob& job) {
  std::vector<PublicKey> trusted;
  for (const std::string& path : job.key_files) {
    SEATRIAL_ASSIGN(trusted.emplace_back(), ReadPublicKey(path));
  }
  SEATRIAL_ASSIGN(const std::string text, ReadPlainFile(job.policy_file, kMaxFileBytes));
  const Result<SignedPolicy> opened = OpenEnvelope(text, trusted);
  if (!opened) return Within(job.policy_file, opened.error());
  const std::string& app = opened->policy.app;
  if (!app.empty() && !job.app.empty() && app != job.app) {
    return BadInput("{}: the policy is for {}, so {} would refuse it", job.policy_file, app,
                    job.app);
  }
  return opened->policy;
}

Result<Facts> ReadFacts(const ExplainJob& job) {
  SEATRIAL_ASSIGN(const std::string text, ReadPlainFile(job.props_file, kMaxFileBytes));
  const Result<GetpropDump> dump = GetpropDump::Parse(text);
  if (!dump) return Within(job.props_file, dump.error());
  Facts facts = Facts::Of(ReadIdentity(*dump));
  facts.driver = job.driver;
  facts.runtime = job.runtime;
  for (const std::string& model : job.model) {
    const bool is_hash =
        model.size() == 32 && model.find_first_not_of("0123456789abcdefABCDEF") == model.npos;
    std::string& fact = is_hash ? facts.model_hash : facts.model_name;
    if (!fact.empty()) return BadInput("--model takes one name and one hash");
    fact = model;
  }
  return facts;
}

}  // namespace

std::vector<std::string> ExplainJob::Inputs() const {
  std::vector<std::string> inputs = key_files;
  inputs.insert(inputs.end(), {policy_file, props_file});
  return inputs;
}

Result<Backend> ParseEitherBackend(std::string_view text) {
  Result<Backend> named = ParsePublicBackend(text);
  return named ? named : ParseBackend(text);
}

Result<Explanation> RunExplainJob(const ExplainJob& job, int64_t now) {
  SEATRIAL_ASSIGN(const Policy policy, ReadPolicy(job));
  SEATRIAL_ASSIGN(const Facts facts, ReadFacts(job));
  return Explain(policy, facts, job.backend, now);
}

}  // namespace seatrial
