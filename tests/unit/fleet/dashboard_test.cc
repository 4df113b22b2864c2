// The dashboard's limits and rarer states. tests/integration/fleet/test_dashboard.py has the rest.

#include "fleet/dashboard/dashboard.h"

#include "base/text.h"
#include "rules/sign.h"
#include "unit/fleet/store_testing.h"

namespace seatrial::store_testing {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Query = std::map<std::string, std::string>;

constexpr int64_t kToday = 20'000;  // 4 October 2024.

class Dashboard : public testing::Test {
 protected:
  void Add(const FleetKey& key, int64_t day = kToday, int64_t policy = 0) {
    Record record = RecordOf(batches_++, 0, day, {ReadingOf(key)});
    record.policy = policy;
    record.simulated = key.simulated;
    records_.push_back(record);
  }

  void Publish(int64_t version, int64_t expires) {
    const SecretKey key = Unwrap(SecretKey::Generate());
    const Policy policy{.version = version, .expires = expires};
    Unwrap(store_->Publish({version, Unwrap(SignPolicy(policy, {&key, 1}))}));
  }

  Result<std::string> Html(const Query& query) {
    Unwrap(store_->Append(records_));
    return DashboardHtml(*store_, findings_, query, NoonOf(kToday));
  }

  // The page's body without its tags.
  std::string Text(const Query& query = {}) {
    const std::string html = Unwrap(Html(query));
    std::string text;
    for (const auto piece : Split(std::string_view(html).substr(html.find("<body>") + 1), '<')) {
      text += piece.substr(piece.find('>') + 1);
    }
    return text;
  }

  ScratchFolder folder_ = Unwrap(ScratchFolder::Make());
  std::unique_ptr<Store> store_ = Unwrap(OpenStore(folder_.path() + "/db", IfMissing::kCreate));
  std::vector<Record> records_;
  uint32_t batches_ = 0;
  Findings findings_;
};

TEST_F(Dashboard, NamesTheParameterThatMakesNoSense) {
  EXPECT_THAT(Html({{"days", "0"}}), IsBadInput("days must be 1 to 90"));
  EXPECT_THAT(Html({{"days", "91"}}), IsBadInput("days must be 1 to 90"));
  EXPECT_THAT(Html({{"by", "\n"}}), IsBadInput(R"(by must be soc, device or api, not "\x0a")"));
  EXPECT_THAT(Html({{"api", "new"}}), IsBadInput("api must be an API level"));
  EXPECT_THAT(Html({{"data", "both"}}), IsBadInput("data must be real or simulated"));
  EXPECT_THAT(Html({{"sco", "x"}}), IsBadInput("no parameter \"sco\""));
}

TEST_F(Dashboard, TellsAQuietWindowFromAnEmptyDatabase) {
  Add(KeyOn("old"), kToday - 7);
  Add(KeyOn("ahead"), kToday + 40);
  EXPECT_THAT(Text({{"days", "7"}, {"soc", "old"}}),
              AllOf(HasSubstr("No batch of the last 7 days"), Not(HasSubstr("No batches yet"))));
  EXPECT_THAT(Text({{"days", "8"}}), HasSubstr("Sep 27\ngpu:precision=fp16: 100%"));
}

TEST_F(Dashboard, SaysWhatWasComparedWhenNothingWasFound) {
  Add(KeyOn("a"));
  findings_ = {.installs = 12'345, .comparisons = 40, .too_few = 7};
  EXPECT_THAT(Text(), HasSubstr("40 comparisons among 12,345 installs; 7 changes had too few"));
}

TEST_F(Dashboard, BoundsFindingsAndSaysWhenThereIsNoControl) {
  Add(KeyOn("a"));
  findings_.findings.assign(53, {.devices = {"a", "b", "c", "d", "e", "f"}});
  EXPECT_THAT(Text(), AllOf(HasSubstr("53 findings"), HasSubstr("3 more are left out"),
                            HasSubstr("abcdand 2 more"), HasSubstr("CPU controlnone")));
}

TEST_F(Dashboard, StaysSmallHoweverManyNamesDevicesMakeUp) {
  for (int i = 0; i < 1000; ++i) {
    const std::string name = Format("n{}", i);
    Add(KeyOn(name, "external:name=" + name), kToday, i);
    FleetKey key = KeyOn("a");
    key.name = name;
    Add(key);
  }
  EXPECT_THAT(Text(), AllOf(HasSubstr("989 SoCs without a row, with 99% of the batches"),
                            HasSubstr("996 more"), HasSubstr("other backends: 99%"),
                            HasSubstr("other versions")));
  EXPECT_LT(Unwrap(Html({})).size(), 120'000);
}

TEST_F(Dashboard, OpensOnAStageIfTheModelHasNoInference) {
  FleetKey key = KeyOn("a");
  key.stage = "decode";
  Add(key);
  EXPECT_THAT(Text(), HasSubstr("P50: 1.04 ms"));
}

TEST_F(Dashboard, SaysWhenThePolicyExpires) {
  Add(KeyOn("a"), kToday, 1);
  Publish(1, NoonOf(kToday + 3));
  EXPECT_THAT(Text(), AllOf(HasSubstr("2024-10-07, in 3 days"), HasSubstr("100% of 1 batch on")));
  Publish(2, NoonOf(kToday - 1));
  EXPECT_THAT(Text(), AllOf(HasSubstr("Expired2024-10-03"), HasSubstr("Reach0% of 1 batch")));
}

}  // namespace
}  // namespace seatrial::store_testing
