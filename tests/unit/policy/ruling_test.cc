#include "policy/ruling.h"

#include "base/text.h"
#include "policy/pattern.h"
#include "support/testing.h"

namespace seatrial {
namespace {

using testing::HasSubstr;

TEST(Pattern, GlobsMatchWholeValuesInAnyCase) {
  for (const auto& [glob, value, matches] :
       std::vector<std::tuple<std::string, std::string, bool>>{{"SM8550", "sm8550", true},
                                                               {"SM85", "SM8550", false},
                                                               {"SM8*", "SM8550", true},
                                                               {"*50", "SM8550", true},
                                                               {"*5*5*", "SM8550", true},
                                                               {"*5*6*", "SM8550", false},
                                                               {"SM8?50", "SM8550", true},
                                                               {"SM8550?", "SM8550", false},
                                                               {"Mate ?", "Mate 七", true},
                                                               {"MT6877V/*", "MT6877V/TTZA", true},
                                                               {"a\\*", "a*", true},
                                                               {"a\\*", "ab", false}}) {
    EXPECT_EQ(MatchPattern(glob, value), matches) << glob << " on " << value;
  }
}

TEST(Pattern, ComparisonsAreOfNumbersNotText) {
  for (const auto& [pattern, value, matches] :
       std::vector<std::tuple<std::string, std::string, bool>>{
           {">=33", "33", true},
           {">33", "33", false},
           {"<100", "33", true},
           {">= 31, <34", "33", true},
           {">=31 <34", "34", false},
           {"!=33", "33", false},
           {"==33", "33", true},
           {">1.9", "litert 1.10.0", true},
           {"=1.7", "litert 1.7.2", true},
           {"<1.7.1", "1.7", true},
           {">=615.73", "V@0615.73", true},
           {">1", "123456789012345678901234567890", true}}) {
    EXPECT_EQ(MatchPattern(pattern, value), matches) << pattern << " on " << value;
  }
  EXPECT_EQ(MatchPattern(">=1", "classic"), std::nullopt);
  EXPECT_EQ(MatchPattern("*", ""), std::nullopt);
  for (const char* malformed : {"", ">", "=>33", ">=x", ">=1.", ">=31 34", "!33", "<>3"}) {
    EXPECT_FALSE(CheckPattern(malformed)) << malformed;
  }
}

TEST(Pattern, ALiteralMatchesOnlyItself) {
  const auto text = rc::gen::nonEmpty(
      rc::gen::container<std::string>(rc::gen::elementOf(std::string("ab1*?\\<>=!"))));
  EXPECT_TRUE(rc::check([&] {
    const std::string a = (*text).substr(0, 3);
    const std::string b = (*text).substr(0, 3);
    RC_ASSERT(MatchPattern(LiteralPattern(a), a) == true);
    RC_ASSERT(MatchPattern(LiteralPattern(a), b) == (a == b));
  }));
}

class Rules : public testing::Test {
 protected:
  static Rule Deny(std::string backend, Conditions when = {}, Conditions unless = {}) {
    return {"d", "", Effect::kDeny, std::move(backend), std::move(when), std::move(unless)};
  }
  static Rule Allow(std::string backend, Conditions when = {}, Conditions unless = {}) {
    return {"a", "", Effect::kAllow, std::move(backend), std::move(when), std::move(unless)};
  }
  Effect On(std::vector<Rule> rules, std::string_view backend = "gpu:precision=fp16") const {
    const Policy policy{.version = 1, .expires = 100, .rules = std::move(rules)};
    return Judge(policy, facts_, Unwrap(ParseBackend(backend)), now_).effect;
  }

  Facts facts_{.soc = "SM8550", .api = 34, .model_name = "kws", .model_hash = "abc123"};
  int64_t now_ = 99;
};

TEST_F(Rules, DenyComesBeforeAllowInAnyOrder) {
  EXPECT_EQ(On({}), Effect::kProbe);
  EXPECT_EQ(On({Allow("gpu")}), Effect::kAllow);
  EXPECT_EQ(On({Allow("gpu"), Deny("gpu")}), Effect::kDeny);
  EXPECT_EQ(On({Deny("gpu"), Allow("gpu")}), Effect::kDeny);
}

TEST_F(Rules, KeysLeftOutMatchAnything) {
  EXPECT_EQ(On({Deny("gpu:precision=fp16")}, "gpu:precision=fp16,api=opencl"), Effect::kDeny);
  EXPECT_EQ(On({Deny("gpu:precision=fp32")}), Effect::kProbe);
  EXPECT_EQ(On({Deny("gpu:api=opengl")}, "gpu:api=opencl"), Effect::kProbe);
  EXPECT_EQ(On({Deny("npu")}), Effect::kProbe);
  EXPECT_EQ(On({Allow("cpu:precision=fp32")}, "cpu:threads=2"), Effect::kAllow);
}

TEST_F(Rules, APlugInIsKnownOnlyByItsName) {
  const char* plugin = "external:name=x,path=./libx.so,level=2";
  EXPECT_EQ(On({Allow("external:name=x")}, plugin), Effect::kAllow);
  EXPECT_EQ(On({Allow("external:name=y")}, plugin), Effect::kProbe);
  EXPECT_EQ(On({Deny("external")}, plugin), Effect::kDeny);
  EXPECT_EQ(On({Allow(plugin)}, plugin), Effect::kProbe);
}

TEST_F(Rules, OnlyFp32XnnpackCannotBeDenied) {
  EXPECT_EQ(On({Deny("cpu")}, "cpu:threads=4"), Effect::kProbe);
  EXPECT_EQ(On({Deny("cpu")}, "cpu:threads=4,precision=fp16"), Effect::kDeny);
}

TEST_F(Rules, AllAttributesMustHoldAndAnyOfAList) {
  EXPECT_EQ(On({Deny("gpu", {{"soc", {"MT*", "SM85*"}}, {"api", {">=33"}}})}), Effect::kDeny);
  EXPECT_EQ(On({Deny("gpu", {{"soc", {"SM85*"}}, {"api", {">=35"}}})}), Effect::kProbe);
  EXPECT_EQ(On({Deny("gpu", {}, {{"soc", {"SM85*"}}, {"api", {"34"}}})}), Effect::kProbe);
  EXPECT_EQ(On({Deny("gpu", {}, {{"soc", {"SM85*"}}, {"api", {"35"}}})}), Effect::kDeny);
}

TEST_F(Rules, AModelIsKnownByNameAndByHash) {
  EXPECT_EQ(On({Deny("gpu", {{"model", {"kws"}}})}), Effect::kDeny);
  EXPECT_EQ(On({Deny("gpu", {{"model", {"abc*"}}})}), Effect::kDeny);
  facts_.model_name = "";
  EXPECT_EQ(On({Deny("gpu", {{"model", {"kws"}}})}), Effect::kProbe);
}

TEST_F(Rules, AnUnknownAttributeNeverGrantsAnAllowNorLiftsADeny) {
  for (const char* attribute : {"driver", "of-a-later-release"}) {
    const Conditions unknown = {{attribute, {"*"}}};
    EXPECT_EQ(On({Allow("gpu", unknown)}), Effect::kProbe);
    EXPECT_EQ(On({Allow("gpu", {}, unknown)}), Effect::kProbe);
    EXPECT_EQ(On({Deny("gpu", unknown)}), Effect::kDeny);
    EXPECT_EQ(On({Deny("gpu", {}, unknown)}), Effect::kDeny);
  }
  // What is known still settles it.
  EXPECT_EQ(On({Deny("gpu", {{"driver", {"*"}}, {"soc", {"MT*"}}})}), Effect::kProbe);
  EXPECT_EQ(On({Allow("gpu", {}, {{"driver", {"*"}}, {"soc", {"MT*"}}})}), Effect::kAllow);
}

TEST_F(Rules, ExpiryDropsAllowsAndKeepsDenies) {
  now_ = 100;
  EXPECT_EQ(On({Allow("gpu")}), Effect::kProbe);
  EXPECT_EQ(On({Deny("gpu")}), Effect::kDeny);
}

TEST_F(Rules, ARolloutIsAStableShareThatOnlyGrows) {
  const auto is_in = [&](int install, const char* id, int rollout) {
    Rule rule = Deny("gpu");
    std::tie(rule.id, rule.rollout) = std::tuple(id, rollout);
    facts_.rollout_seed = Format("install-{}", install);
    return On({rule}) == Effect::kDeny;
  };
  int in_tenth = 0;
  int in_both = 0;
  for (int install = 0; install < 3000; ++install) {
    EXPECT_FALSE(is_in(install, "a", 0));
    if (!is_in(install, "a", 1000)) continue;
    ++in_tenth;
    EXPECT_TRUE(is_in(install, "a", 1001));
    in_both += is_in(install, "b", 1000) ? 1 : 0;
  }
  EXPECT_NEAR(in_tenth, 300, 50);
  EXPECT_NEAR(in_both, 30, 18);  // Each rule has its own control group.
}

TEST_F(Rules, EachOutcomeIsExplained) {
  const auto why = [&](const Rule& rule) {
    return Consider({.expires = 100}, rule, facts_, {Backend::Kind::kGpu}, now_).why;
  };
  EXPECT_EQ(why(Deny("gpu", {{"api", {"34"}}, {"soc", {"MT*"}}})), "soc is SM8550, not MT*");
  EXPECT_EQ(why(Deny("gpu", {{"api", {"34"}}, {"soc", {"S*"}}})), "api is 34 and soc is SM8550");
  EXPECT_THAT(why(Allow("gpu", {{"driver", {">1"}}})), HasSubstr("driver is unknown"));
}

}  // namespace
}  // namespace seatrial
