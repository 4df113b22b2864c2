#include "fleet/finder/finder.h"

#include <cmath>
#include <numeric>
#include <random>

#include "base/text.h"
#include "fleet/finder/findings_report.h"
#include "fleet/finder/remedy.h"
#include "policy/ruling.h"
#include "rules/policy_yaml.h"
#include "support/testing.h"

namespace seatrial {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr const char* kGpu = "gpu:precision=fp16";
constexpr const char* kCpu = "cpu:threads=4";
constexpr int64_t kWeek = 7 * kSecondsInDay;

// What happens to the installs of one device.
struct Update {
  int installs = 40;
  std::string soc = "S1";
  std::string device = "D1";
  std::string backend = kGpu;
  std::function<void(FleetKey&)> change = [](FleetKey& key) { key.fingerprint += "-new"; };
  double slowdown = 0;
  std::optional<double> cpu_slowdown = 0;  // Nothing for no control.
  double cpu_us = 900;
  int wrong_before = 0;  // So many installs.
  int wrong_after = 0;
  int64_t wrong_after_delay = 0;
};

class Finder : public testing::Test {
 protected:
  std::vector<Stint> Cross(const Update& update, int nth) {
    std::vector<Stint> stints;
    const double own_speed = 0.2 * Noise();
    const auto add = [&](const std::string& backend, Timed timed, double us, double slowdown) {
      FleetKey key{.name = "kws",
                   .model = "hash1",
                   .runtime = "litert 1.7.0",
                   .backend = backend,
                   .soc = update.soc,
                   .device = update.device,
                   .api = 34,
                   .fingerprint = update.device + "/1",
                   .driver = "512"};
      for (const int after : {1, 0}) {
        FleetKey version = key;
        if (after == 1) update.change(version);
        keys_[IdOf(version)] = version;
        Stint& stint = stints.emplace_back(Stint{IdOf(version), after * kWeek, after * kWeek + 1});
        stint.log_medians[static_cast<size_t>(timed)] =
            static_cast<float>(std::log(us * (1 + after * slowdown)) + own_speed + 0.03 * Noise());
      }
    };
    add(update.backend, Timed::kLatency, 1000, update.slowdown);
    constexpr auto kWrong = static_cast<size_t>(Mishap::kWrongOutput);
    if (nth < update.wrong_after) stints[0].mishaps[kWrong] = kWeek + update.wrong_after_delay;
    if (update.installs - nth <= update.wrong_before) stints[1].mishaps[kWrong] = 0;
    if (update.cpu_slowdown) add(kCpu, Timed::kControl, update.cpu_us, *update.cpu_slowdown);
    return stints;
  }

  void Add(const Update& update) {
    for (int i = 0; i < update.installs; ++i) installs_.push_back(Cross(update, i));
  }
  Findings Find(const Policy& published = {}) const {
    CohortBuilder fleet(keys_);
    for (const std::vector<Stint>& stints : installs_) fleet.AddInstall(stints);
    return FindRegressions(fleet, published, {});
  }
  Finding TheFinding() const {
    const Findings found = Find();
    EXPECT_THAT(found.findings, SizeIs(1)) << FindingsText(found);
    return found.findings.empty() ? Finding{.rule = Rule{}} : found.findings[0];
  }

  // Uniform, with a standard deviation of 1.
  double Noise() { return std::sqrt(12.0) * (static_cast<double>(random_()) / 0x1p32 - 0.5); }

  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed): the same each time.
  std::unordered_map<KeyId, FleetKey> keys_;
  std::vector<std::vector<Stint>> installs_;
};

TEST_F(Finder, NamesTheSocAndBuildThatSlowed) {
  Add({.slowdown = 0.15});
  Add({.soc = "S2", .device = "D2"});
  installs_.push_back({installs_[0][0]});  // Installed after the update.
  const Finding finding = TheFinding();
  EXPECT_THAT(Headline(finding),
              testing::MatchesRegex("gpu:precision=fp16 on S1 runs 1.% slower after an OS update"));
  EXPECT_THAT(finding.from, ElementsAre("D1/1"));
  EXPECT_THAT(finding.to, ElementsAre("D1/1-new"));
  EXPECT_LT(finding.shift.interval.low, 0.15);
  EXPECT_GT(finding.shift.interval.high, 0.15);
  EXPECT_NEAR(finding.shift.size, 0.15, 0.03);
  EXPECT_EQ(finding.shift.installs, 40);
  EXPECT_EQ(finding.installs_affected, 41);
  EXPECT_EQ(finding.note, "");
  EXPECT_EQ(finding.rule->backend, kGpu);
  EXPECT_EQ(finding.rule->when,
            (Conditions{{"fingerprint", {"D1/1-new"}}, {"model", {"kws"}}, {"soc", {"S1"}}}));
}

TEST_F(Finder, IgnoresWhatIsFasterOrTooLittleSlower) {
  Add({.installs = 500, .slowdown = -0.3});
  Add({.installs = 500, .soc = "S2", .device = "D2", .slowdown = 0.03});
  EXPECT_THAT(Find().findings, IsEmpty());
}

TEST_F(Finder, BlamesTheBackendOnlyForWhatTheCpuDoesNotShare) {
  Add({.slowdown = 0.3, .cpu_slowdown = 0.3});
  Add({.soc = "S2", .device = "D2", .slowdown = 0.6, .cpu_slowdown = 0.2});
  EXPECT_EQ(TheFinding().soc, "S2");
  const Findings found = Find();
  ASSERT_THAT(found.notices, SizeIs(1));
  EXPECT_THAT(found.notices[0].note, HasSubstr("not to blame"));
  EXPECT_NEAR(found.notices[0].cpu->size, 0.3, 0.04);
}

TEST_F(Finder, SaysWhenItHasNoControl) {
  Add({.slowdown = 0.3, .cpu_slowdown = std::nullopt});
  EXPECT_THAT(TheFinding().note, HasSubstr("too few installs timed the CPU"));
}

TEST_F(Finder, WarnsWhenTheCpuIsSlowerStill) {
  Add({.slowdown = 0.3, .cpu_us = 5000});
  EXPECT_THAT(TheFinding().note, HasSubstr("slower still"));
}

TEST_F(Finder, SaysWhenTooFewInstallsUpdated) {
  Add({.installs = 5, .slowdown = 9});
  EXPECT_THAT(Find().findings, IsEmpty());
  EXPECT_EQ(Find().too_few, 1);
}

TEST_F(Finder, DraftsNoRuleAgainstTheBaseline) {
  Add({.backend = kCpu, .slowdown = 0.3, .cpu_slowdown = std::nullopt});
  EXPECT_THAT(Find().findings, IsEmpty());
  EXPECT_THAT(Find().notices, ElementsAre(testing::Field(&Finding::note, HasSubstr("baseline"))));
}

TEST_F(Finder, OneInstallHasOneVoiceHoweverManyDevicesItClaims) {
  std::vector<Stint> liar;
  for (int i = 0; i < 60; ++i) {
    std::ranges::copy(Cross({.device = Format("D{}", i), .slowdown = 50, .wrong_after = 1}, 0),
                      std::back_inserter(liar));
  }
  installs_.push_back(liar);
  Add({.installs = 6});
  EXPECT_THAT(Find().findings, IsEmpty());
}

TEST_F(Finder, PoolsDevicesThatAreTooSmallAloneAndSparesTheHealthy) {
  const auto driver = [](FleetKey& key) { key.driver = "615"; };
  for (int i = 0; i < 10; ++i)
    Add({.installs = 5, .device = Format("D{}", i), .change = driver, .slowdown = 0.2});
  Add({.installs = 8, .device = "healthy", .change = driver, .slowdown = -0.05});
  const Finding finding = TheFinding();
  EXPECT_EQ(finding.change, Change::kDriver);
  EXPECT_THAT(finding.devices, SizeIs(10));
  EXPECT_EQ(finding.installs_affected, 50);
  const Facts facts{.soc = "S1", .device = "D3", .driver = "615", .model_name = "kws"};
  Facts spared = facts;
  spared.device = "healthy";
  const Policy policy{.rules = {*finding.rule}};
  EXPECT_EQ(Judge(policy, facts, Unwrap(ParseBackend(kGpu)), 0).effect, Effect::kDeny);
  EXPECT_EQ(Judge(policy, spared, Unwrap(ParseBackend(kGpu)), 0).effect, Effect::kProbe);
}

TEST_F(Finder, APopularHealthyDeviceHidesNoRareOnesAndALiarAddsNone) {
  for (int i = 0; i < 10; ++i) Add({.installs = 4, .device = Format("D{}", i), .slowdown = 1});
  Add({.installs = 100, .device = "popular"});
  Add({.installs = 1, .device = "made up", .slowdown = 1});
  EXPECT_THAT(TheFinding().devices, SizeIs(10));
}

TEST_F(Finder, ABuildThatKeepsTheFaultOfTheLastIsFoundToo) {
  for (int i = 0; i < 40; ++i) {
    std::vector<Stint> stints = Cross({.slowdown = 1, .cpu_slowdown = std::nullopt}, i);
    Stint third = Cross({.change = [](FleetKey& key) { key.fingerprint = "third"; }}, i)[0];
    third = {third.key, 2 * kWeek, 2 * kWeek, stints[0].log_medians};
    stints.push_back(third);
    installs_.push_back(stints);
  }
  EXPECT_THAT(Find().findings, ElementsAre(testing::Field(&Finding::to, ElementsAre("D1/1-new")),
                                           testing::Field(&Finding::to, ElementsAre("third"))));
  // After a rollback, the first was in use until the third came.
  for (std::vector<Stint>& stints : installs_) stints[1].last = 2 * kWeek - 1;
  EXPECT_THAT(Find().findings, testing::Each(testing::Field(&Finding::from, ElementsAre("D1/1"))));
  EXPECT_THAT(Find().findings, SizeIs(2));
}

TEST_F(Finder, TheCpusOwnStartControlsColdStarts) {
  Add({.slowdown = 0.3, .cpu_slowdown = 0.3});
  for (std::vector<Stint>& stints : installs_) {
    for (Stint& stint : stints) {
      auto& [latency, start, control, probe] = stint.log_medians;
      start = latency ? latency : control;
      (latency ? latency : control) = 7;
    }
  }
  EXPECT_THAT(Find().findings, IsEmpty());
  EXPECT_THAT(Find().notices, SizeIs(2));
}

TEST_F(Finder, SaysWhenOnlyTheNewVersionWasProbed) {
  Add({.wrong_after = 20});
  EXPECT_EQ(TheFinding().note, "");
  for (std::vector<Stint>& stints : installs_) stints[0].log_medians[3] = 7;
  EXPECT_THAT(TheFinding().note, HasSubstr("probe only after"));
}

TEST_F(Finder, OneBadDeviceDoesNotImplicateItsSoc) {
  Add({.installs = 200, .slowdown = 0.3});
  Add({.installs = 20, .device = "D2"});
  EXPECT_THAT(TheFinding().devices, ElementsAre("D1"));
}

TEST_F(Finder, ComparesModelVersionsButNotTwoChangesAtOnce) {
  Add({.change = [](FleetKey& key) { key.model = "hash2"; }, .slowdown = 0.3});
  Add({.soc = "S2",
       .change = [](FleetKey& key) { key.model = key.fingerprint = "x"; },
       .slowdown = 0.3});
  EXPECT_EQ(TheFinding().change, Change::kModel);
  EXPECT_THAT(TheFinding().rule->when.at("model"), ElementsAre("hash2"));
}

TEST_F(Finder, FindsARiseInFailuresButNotADeviceThatAlwaysFailed) {
  for (int i = 0; i < 100; ++i)
    Add({.installs = 100, .soc = Format("ok{}", i), .wrong_before = i % 3, .wrong_after = i / 34});
  Add({.installs = 100, .soc = "chronic", .wrong_before = 17, .wrong_after = 25});
  Add({.installs = 100, .soc = "broken", .wrong_before = 1, .wrong_after = 13});
  const Finding finding = TheFinding();
  EXPECT_EQ(
      Headline(finding),
      "gpu:precision=fp16 on broken gives wrong outputs on 13% of installs after an OS update");
  EXPECT_DOUBLE_EQ(finding.shift.size, 0.12);
}

TEST_F(Finder, AVersionIsNotWorseForHavingBeenInUseLonger) {
  Add({.wrong_after = 20, .wrong_after_delay = kWeek});
  EXPECT_THAT(Find().findings, IsEmpty());
  Add({.soc = "S2", .wrong_after = 20, .wrong_after_delay = kWeek - 1});
  EXPECT_EQ(TheFinding().soc, "S2");
}

TEST_F(Finder, ADraftSignsMatchesOnlyWhatItNamesAndThenQuietsTheFinding) {
  constexpr int64_t kNow = 1'800'000'000;
  Add({.soc = "*", .device = "\"]: *", .slowdown = 0.3});
  const Policy lapsed{4, kNow - 1, "app", {{"old", "why", Effect::kAllow, "npu"}}};
  const Policy draft = Unwrap(ParsePolicyYaml(PolicyYaml(DraftPolicy(lapsed, Find(), kNow))));
  EXPECT_EQ(draft.version, 5);
  EXPECT_EQ(draft.app, "app");
  EXPECT_GT(draft.expires, kNow);
  EXPECT_THAT(draft.rules, ElementsAre(*TheFinding().rule));
  const Facts other{.soc = "SM8550", .fingerprint = "\"]: x/1-new", .model_name = "kws"};
  EXPECT_EQ(Judge(draft, other, Unwrap(ParseBackend(kGpu)), kNow).effect, Effect::kProbe);

  EXPECT_THAT(Find(draft).findings, IsEmpty());
  EXPECT_THAT(Find(draft).notices,
              ElementsAre(testing::Field(&Finding::note, HasSubstr("already"))));
  Policy partial = draft;
  partial.rules[0].rollout = 1000;
  EXPECT_THAT(Find(partial).findings, SizeIs(1));
}

// The tails are sums of exact binomial coefficients.
TEST(FinderStatistics, KnownValues) {
  EXPECT_NEAR(BinomialTail(40, 50, 0.5) / 1.1930665838377763e-05, 1, 1e-9);
  EXPECT_NEAR(BinomialTail(10, 100, 0.01) / 7.631587532260586e-08, 1, 1e-9);
  EXPECT_DOUBLE_EQ(DiscoveryThreshold({0.03, 0.001, 0.014, 0.012}, 10, 0.05), 0.015);
  EXPECT_DOUBLE_EQ(DiscoveryThreshold({0.2}, 10, 0.05), 0.005);
}

TEST(FinderStatistics, AMediansIntervalIsTheNarrowestThatCovers95Percent) {
  for (const auto& [count, low] : {std::pair(6, 1), {9, 2}, {20, 6}, {100, 40}}) {
    std::vector<double> values(count);
    std::iota(values.begin(), values.end(), 1);
    const SignTest test = SignTest::Of(values);
    EXPECT_EQ(test.interval.low, low);
    EXPECT_EQ(test.interval.high, count + 1 - low);
    EXPECT_NEAR(test.p_value / std::pow(0.5, count), 1, 1e-9);
  }
}

TEST(FinderStatistics, RatesThatDifferByCohortButNeverChangeGiveHonestPValues) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same each time.
  const auto draw = [&](size_t installs, double rate) {
    Share share{0, installs};
    for (size_t i = 0; i < installs; ++i)
      share.hit += static_cast<double>(random()) < rate * 0x1p32 ? 1 : 0;
    return share;
  };
  std::vector<Share> before;
  std::vector<Share> after;
  for (size_t i = 0; i < 3000; ++i) {
    const double rate = i % 20 == 0 ? 0.3 : (i % 7 == 0 ? 0.05 : 0.01);
    before.push_back(draw(10 + i % 190, rate));
    after.push_back(draw(10 + i % 190, rate));
  }
  const RatePrior prior(before);
  int under_a_hundredth = 0;
  for (size_t i = 0; i < before.size(); ++i)
    under_a_hundredth += prior.PValue(before[i], after[i]) < 0.01 ? 1 : 0;
  EXPECT_THAT(under_a_hundredth, testing::AllOf(testing::Gt(0), testing::Le(30)));
}

}  // namespace
}  // namespace seatrial
