#include "rules/draft.h"

#include "base/text.h"
#include "rules/policy_yaml.h"
#include "support/testing.h"

namespace seatrial {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Attempt = TrialDigest::Attempt;

constexpr const char* kGpu = "gpu:precision=fp16";

Attempt Tried(const char* backend, Status status, const std::string& reason = "") {
  return {Unwrap(ParseBackend(backend)), status, reason, true};
}

Attempt Won(const char* backend) {
  Attempt attempt = Tried(backend, Status::kPassed);
  attempt.chosen = true;
  return attempt;
}

TrialDigest On(const std::string& device, const std::string& build, std::vector<Attempt> attempts) {
  return {{.soc = "SM8550",
           .device = device,
           .fingerprint = build,
           .model_name = "m.tflite",
           .model_hash = "abc"},
          std::move(attempts)};
}

Draft Drafted(const std::vector<TrialDigest>& trials) { return DraftRules(trials); }

std::vector<std::string> Said(const std::vector<TrialDigest>& trials) {
  std::vector<std::string> said;
  for (const Rule& rule : DraftRules(trials).rules) {
    said.push_back(Format("{} {}", NameOf(rule.effect), rule.backend));
  }
  return said;
}

TEST(Draft, DeniesOnlyWhatMisbehaved) {
  for (const Status status : {Status::kWrongOutput, Status::kCrashed, Status::kTimedOut,
                              Status::kLeaks, Status::kRunFailed, Status::kInitFailed}) {
    EXPECT_THAT(Said({On("A", "1", {Tried("npu", status)})}), ElementsAre("deny npu"));
  }
  for (const Status status :
       {Status::kPassed, Status::kUnavailable, Status::kNotDelegated, Status::kInterrupted}) {
    EXPECT_THAT(Said({On("A", "1", {Tried("npu", status)})}), IsEmpty());
  }
}

TEST(Draft, AStandInSpeaksForNoPhone) {
  TrialDigest stand_in = On("A", "1", {Tried("npu", Status::kCrashed)});
  stand_in.not_a_phone = true;
  EXPECT_THAT(Said({stand_in, On("A", "1", {Won("npu")})}), ElementsAre("allow npu"));
}

TEST(Draft, RulesReachOnlyWhatWasMeasured) {
  const TrialDigest trial = On(">A*", "build?", {Won("npu"), Tried(kGpu, Status::kCrashed)});
  const Policy drafted = {.version = 1, .expires = 2, .rules = Drafted({trial}).rules};
  const Policy policy = Unwrap(ParsePolicyYaml(PolicyYaml(drafted)));
  const auto effects = [&](std::string Facts::* field, const std::string& value) {
    Facts facts = trial.facts;
    facts.*field = value;
    return std::pair(Judge(policy, facts, trial.attempts[0].backend, 1).effect,
                     Judge(policy, facts, trial.attempts[1].backend, 1).effect);
  };
  EXPECT_EQ(effects(&Facts::driver, "any"), std::pair(Effect::kAllow, Effect::kDeny));
  EXPECT_EQ(effects(&Facts::fingerprint, "build2"), std::pair(Effect::kAllow, Effect::kProbe));
  for (const auto field : {&Facts::soc, &Facts::device, &Facts::model_hash}) {
    EXPECT_EQ(effects(field, ">AB"), std::pair(Effect::kProbe, Effect::kProbe));
  }
}

TEST(Draft, SaysWhyThereIsNoRule) {
  Attempt unchecked = Won(kGpu);
  unchecked.outputs_checked = false;
  Attempt emulated = Won(kGpu);
  emulated.software_gpu = true;
  TrialDigest nameless = On("A", "1", {Tried(kGpu, Status::kCrashed)});
  nameless.facts.soc.clear();
  for (const auto& [trial, why] :
       {std::pair(On("A", "1", {unchecked}), "outputs were not checked"),
        {On("A", "1", {emulated}), "emulated in software"},
        {On("A", "1", {Tried("cpu:threads=2", Status::kCrashed)}), "cannot be denied"},
        {nameless, "does not name its SoC"}}) {
    const Draft draft = Drafted({trial});
    EXPECT_TRUE(draft.rules.empty()) << why;
    EXPECT_THAT(draft.notes, ElementsAre(HasSubstr(why)));
  }
  EXPECT_THAT(Said({On("A", "1", {Won("cpu:threads=2")})}), IsEmpty());
}

TEST(Draft, AConflictNeverYieldsAnAllow) {
  const TrialDigest won = On("A", "1", {Won("npu")});
  const Attempt crashed = Tried("npu", Status::kCrashed);
  EXPECT_THAT(Said({won, On("A", "2", {crashed})}), ElementsAre("deny npu"));
  EXPECT_THAT(Said({On("a", "2", {crashed}), won}), ElementsAre("deny npu"));
  EXPECT_THAT(Said({won, On("", "2", {crashed})}), ElementsAre("deny npu"));
  EXPECT_THAT(Said({won, On("A", "1", {Tried("npu", Status::kPassed), Won("cpu")})}), IsEmpty());
  EXPECT_THAT(Said({won, On("B", "2", {crashed})}), ElementsAre("deny npu", "allow npu"));
  EXPECT_THAT(Said({won, On("A", "1", {Tried("npu", Status::kInterrupted)})}),
              ElementsAre("allow npu"));
}

TEST(Draft, DuplicatesMergeInAnyOrderUnderOneId) {
  const TrialDigest first = On("A", "1", {Tried(kGpu, Status::kCrashed)});
  const TrialDigest second = On("A", "1", {Tried(kGpu, Status::kLeaks)});
  const std::vector<Rule> merged = Drafted({first, second}).rules;
  ASSERT_EQ(merged.size(), 1);
  EXPECT_EQ(Drafted({second, first}).rules, merged);
  EXPECT_EQ(Drafted({second}).rules.at(0).id, merged[0].id);
  EXPECT_THAT(merged[0].id, testing::StartsWith("deny-gpu-sm8550-"));
  EXPECT_EQ(Drafted({first, On("A", "2", first.attempts)}).rules.size(), 2);
}

TEST(Draft, NoPathOrSettingLeavesTheLab) {
  for (const auto& [reason, kept] :
       {std::pair("cannot load my libs/x.so: bad ELF", "cannot load ..."),
        {"SIGSEGV in '/home/a b/c.cc'", "SIGSEGV in ..."},
        {"it refused licence=K3Y", "it refused ..."},
        {"/opt/x: denied", "..."},
        {"output 'dense/Softmax' is stale", "output 'dense/Softmax' is stale"}}) {
    const Attempt attempt =
        Tried("external:name=x,path=my libs/x.so,licence=K3Y", Status::kCrashed, reason);
    const Rule rule = Drafted({On("A", "1", {attempt})}).rules.at(0);
    EXPECT_EQ(rule.backend, "external:name=x");
    EXPECT_EQ(rule.reason, Format("crashed in a trial of m.tflite; {}", kept));
  }
}

}  // namespace
}  // namespace seatrial
