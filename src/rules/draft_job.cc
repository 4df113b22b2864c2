#include <algorithm>
#include <iterator>

#include "rules/draft.h"
#include "rules/expiry.h"
#include "rules/policy_yaml.h"
#include "rules/sign.h"
#include "rules/user_file.h"

namespace seatrial {

Result<DraftResult> RunDraftJob(const DraftJob& job, int64_t now) {
  constexpr size_t kMaxTrialBytes = 64 << 20;
  constexpr int kDaysToLive = 90;
  if (HoldsData(job.out)) return BadInput("{}: exists, and a draft never overwrites", job.out);
  std::vector<TrialDigest> trials;
  for (const std::string& path : job.trial_files) {
    SEATRIAL_ASSIGN(const std::string json, ReadPlainFile(path, kMaxTrialBytes));
    Result<std::vector<TrialDigest>> runs = DigestTrialJson(json);
    if (!runs) return Within(path, runs.error());
    std::ranges::move(*runs, std::back_inserter(trials));
  }
  Draft draft = DraftRules(trials);
  if (draft.rules.empty()) draft.notes.emplace_back("the trials give nothing to deny or allow");
  const Policy policy = {job.version, EndOfDay(now, kDaysToLive), job.app, std::move(draft.rules)};
  std::string yaml =
      "# Drafted from trial results. Read it before you sign it.\n" + PolicyYaml(policy);
  const Result<> signable = CheckSignedSize(policy, kMostSigners).and_then([&] {
    return ParsePolicyYaml(yaml).map([](const Policy&) {});
  });
  if (!signable) return Within("the draft could not be signed", signable.error());
  if (!job.out.empty()) SEATRIAL_TRY(WriteOutput(job.out, yaml));
  return DraftResult{std::move(yaml), std::move(draft.notes)};
}

}  // namespace seatrial
