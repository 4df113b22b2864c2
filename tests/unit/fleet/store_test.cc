// The contract of Store, for any store. It runs on a temporary SQLite file, or else on the location
// in SEATRIAL_TEST_STORE, where each test puts a fresh name in place of "{}".

#include <atomic>
#include <cstdlib>
#include <random>
#include <thread>

#include "base/hash.h"
#include "base/text.h"
#include "unit/fleet/store_model.h"
#include "unit/fleet/store_testing.h"

namespace seatrial::store_testing {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::FloatNear;
using testing::IsEmpty;
using testing::Key;
using testing::Optional;
using testing::Pair;
using testing::SizeIs;
using testing::UnorderedElementsAre;
using enum Dimension;

constexpr float kTolerance = 1e-4f;

auto Group(const std::vector<std::string>& values, uint64_t readings, uint64_t runs) {
  return testing::AllOf(Field(&SummaryRow::values, values), Field(&SummaryRow::readings, readings),
                        Field(&SummaryRow::runs, runs));
}

class StoreTest : public testing::Test {
 protected:
  std::string FreshLocation() const {
    const char* given = std::getenv("SEATRIAL_TEST_STORE");
    std::string location = given ? given : folder_.path() + "/{}.db";
    return location.replace(location.find("{}"), 2, "test_" + RandomId().substr(0, 12));
  }
  std::unique_ptr<Store> Open(IfMissing if_missing = IfMissing::kCreate) const {
    return Unwrap(OpenStore(location_, if_missing));
  }
  void Append(const std::vector<Record>& records) { Unwrap(store_->Append(records)); }
  std::vector<SummaryRow> Summarize(const SummaryQuery& query) {
    return Unwrap(store_->Summarize(query));
  }

  const ScratchFolder folder_ = Unwrap(ScratchFolder::Make());
  const std::string location_ = FreshLocation();
  std::unique_ptr<Store> store_ = Open();
};

TEST_F(StoreTest, StartsEmptyAndReady) {
  Unwrap(store_->Ping());
  Append({});
  Unwrap(store_->ExpireBefore(DaysAgo(0)));
  EXPECT_THAT(Unwrap(store_->Keys()), IsEmpty());
  EXPECT_THAT(Installs(*store_), IsEmpty());
  EXPECT_THAT(Summarize({}), IsEmpty());
  EXPECT_THAT(Unwrap(store_->PolicyReach(0)), IsEmpty());
  EXPECT_FALSE(Unwrap(store_->LatestPolicy()));
}

TEST_F(StoreTest, IsNotMadeByAReader) {
  const std::string missing = FreshLocation();
  EXPECT_FALSE(OpenStore(missing, IfMissing::kFail));
  EXPECT_FALSE(OpenStore(missing, IfMissing::kFail)) << "the first try made it";
}

TEST_F(StoreTest, FoldsAnInstallsBatchesIntoAStint) {
  const FleetKey key = KeyOn("sm8550");
  std::vector<Reading> readings(3, ReadingOf(key));
  readings[0].log_medians = {7.0f, 11.5f, std::nullopt, std::nullopt};
  readings[1].log_medians = {8.0f, std::nullopt, std::nullopt, 0.0f};
  readings[2].log_medians = {-3.0f, std::nullopt, std::nullopt, std::nullopt};
  readings[0].mishaps = {false, false, true, true, false, false};
  readings[2].mishaps = {false, false, true, false, false, true};
  Append({RecordOf(1, 1, DaysAgo(2), {readings[0]})});
  Append({RecordOf(2, 1, DaysAgo(1), {readings[1]}), RecordOf(3, 1, DaysAgo(4), {readings[2]})});

  const std::vector<Install> installs = Installs(*store_);
  ASSERT_THAT(installs, ElementsAre(SizeIs(1)));
  const Stint& stint = installs[0][0];
  EXPECT_EQ(stint.key, IdOf(key));
  EXPECT_EQ(stint.first, NoonOf(DaysAgo(4)));
  EXPECT_EQ(stint.last, NoonOf(DaysAgo(1)));
  EXPECT_THAT(stint.log_medians,
              ElementsAre(Optional(FloatNear(4, kTolerance)), Optional(FloatNear(11.5, kTolerance)),
                          std::nullopt, Optional(FloatNear(0, kTolerance))));
  EXPECT_THAT(stint.mishaps, ElementsAre(std::nullopt, std::nullopt, NoonOf(DaysAgo(4)),
                                         NoonOf(DaysAgo(2)), std::nullopt, NoonOf(DaysAgo(4))));
}

TEST_F(StoreTest, ScansWholeStintsThatReachIntoTheDays) {
  const FleetKey old_key = KeyOn("old");
  const FleetKey new_key = KeyOn("new");
  Record just_before = RecordOf(1, 1, 0, {ReadingOf(old_key)});
  just_before.opened = DaysAgo(3) * kSecondsInDay - 1;
  Record at_midnight = RecordOf(2, 1, 0, {ReadingOf(new_key, 10, 460)});
  at_midnight.opened = DaysAgo(3) * kSecondsInDay;
  Append({just_before, at_midnight, RecordOf(3, 1, DaysAgo(9), {ReadingOf(new_key, 10, 368)}),
          RecordOf(4, 2, DaysAgo(9), {ReadingOf(old_key)})});

  const std::vector<Install> installs = Installs(*store_, DaysAgo(3));
  ASSERT_THAT(installs, ElementsAre(ElementsAre(Field(&Stint::key, IdOf(new_key)))));
  EXPECT_EQ(installs[0][0].first, NoonOf(DaysAgo(9)));
  EXPECT_THAT(installs[0][0].log_medians[0], Optional(FloatNear(9, kTolerance)));
  EXPECT_THAT(Installs(*store_, DaysAgo(4)), ElementsAre(SizeIs(2)));
}

TEST_F(StoreTest, SummarizesAStageButDoesNotScanIt) {
  FleetKey stage = KeyOn("sm8550");
  stage.stage = "resize";
  Append({RecordOf(1, 1, DaysAgo(1), {ReadingOf(stage, 7)})});
  EXPECT_THAT(Installs(*store_), IsEmpty());
  EXPECT_THAT(Unwrap(store_->Keys()), ElementsAre(Pair(IdOf(stage), stage)));
  EXPECT_THAT(Summarize({.by = {kStage}}), ElementsAre(Group({"resize"}, 1, 7)));
}

TEST_F(StoreTest, ScansAReadingWithoutRunsButDoesNotSummarizeIt) {
  Append({RecordOf(1, 1, DaysAgo(1), {ReadingOf(KeyOn("sm8550"), 0)})});
  EXPECT_THAT(Installs(*store_), ElementsAre(SizeIs(1)));
  EXPECT_THAT(Unwrap(store_->Keys()), SizeIs(1));
  EXPECT_THAT(Summarize({}), IsEmpty());
  EXPECT_EQ(BatchesIn(*store_), 1);
}

TEST_F(StoreTest, CountsARepeatedRecordOnce) {
  const Record repeated = RecordOf(1, 1, DaysAgo(1), {ReadingOf(KeyOn("a"), 5, 460)});
  Append({repeated, RecordOf(2, 1, DaysAgo(1), {ReadingOf(KeyOn("a"), 6, 368)}), repeated});
  Append({repeated});
  Unwrap(Open()->Append(std::vector{repeated}));
  EXPECT_EQ(BatchesIn(*store_), 2);
  const std::vector<SummaryRow> rows = Summarize({.with_latency = true});
  ASSERT_THAT(rows, ElementsAre(Group({}, 2, 11)));
  EXPECT_THAT(rows[0].latency.buckets(), ElementsAre(Pair(368, 1000), Pair(460, 1000)));
  EXPECT_THAT(Installs(*store_).at(0).at(0).log_medians[0], Optional(FloatNear(9, kTolerance)));
}

TEST_F(StoreTest, GroupsFiltersAndRanksASummary) {
  const int64_t day = DaysAgo(2);
  Append({RecordOf(1, 1, day, {ReadingOf(KeyOn("a"), 1), ReadingOf(KeyOn("a", "cpu"), 500)}),
          RecordOf(2, 2, day, {ReadingOf(KeyOn("b"), 2)}),
          RecordOf(3, 2, day + 1, {ReadingOf(KeyOn("b"), 4)}),
          RecordOf(4, 3, day + 1, {ReadingOf(KeyOn("b"), 8)})});
  EXPECT_THAT(Summarize({.by = {kSoc}}), ElementsAre(Group({"b"}, 3, 14), Group({"a"}, 2, 501)));
  EXPECT_THAT(Summarize({.by = {kSoc}, .limit = 1}), ElementsAre(Group({"b"}, 3, 14)));
  EXPECT_THAT(Summarize({.since_day = day + 1}), ElementsAre(Group({}, 2, 12)));
  EXPECT_THAT(Summarize({.only = {{kSoc, {"a", "c"}}, {kBackend, {"cpu"}}, {kApi, {"34"}}},
                         .by = {kSimulated, kApi, kName, kDevice, kStage}}),
              ElementsAre(Group({"0", "34", "digits", "phone-a", ""}, 1, 500)));
  EXPECT_THAT(Summarize({.only = {{kSoc, {"b"}}, {kStage, {""}}}, .by = {kDay, kSoc}}),
              ElementsAre(Group({std::to_string(day + 1), "b"}, 2, 12),
                          Group({std::to_string(day), "b"}, 1, 2)));
  EXPECT_THAT(Summarize({}).at(0).latency.buckets(), IsEmpty());
}

TEST_F(StoreTest, MatchesAFilterExactly) {
  Append({RecordOf(1, 1, DaysAgo(1))});
  for (const char* soc : {"SM8550", "sm8550 ", "sm855_", "sm%", ""})
    EXPECT_THAT(Summarize({.only = {{kSoc, {soc}}}}), IsEmpty()) << soc;
  for (const char* api : {"034", "34.0", "34 OR 1", "x", ""})
    EXPECT_THAT(Summarize({.only = {{kApi, {api}}}}), IsEmpty()) << api;
  EXPECT_THAT(Summarize({.only = {{kSoc, {}}}}), IsEmpty());
}

TEST_F(StoreTest, AddsPastThirtyTwoBits) {
  for (uint32_t i = 0; i < 3; ++i)
    Append({RecordOf(i, i, DaysAgo(1), {ReadingOf(KeyOn("a"), 4'000'000'000)})});
  EXPECT_THAT(Summarize({}), ElementsAre(Group({}, 3, 12'000'000'000)));
}

TEST_F(StoreTest, KeepsAwkwardTextAsItIs) {
  const std::vector<std::string> texts = {"it's",
                                          "\"quoted\"",
                                          "back\\slash\\",
                                          "\\N",
                                          "\\t",
                                          "NULL",
                                          "007",
                                          "1e3",
                                          " ",
                                          "小米 é😀",
                                          "{0} ? $1",
                                          "a,b`c`%_",
                                          "['x']",
                                          "'); DROP TABLE keys; --"};
  std::unordered_map<KeyId, FleetKey> keys;
  std::vector<Record> records;
  for (const std::string& text : texts) {
    const FleetKey key{text, text, 0, text, text, text, text, text, text, 0, text, text, true};
    keys[IdOf(key)] = key;
    records.push_back(
        RecordOf(static_cast<uint32_t>(keys.size()), 1, DaysAgo(1), {ReadingOf(key)}));
  }
  Append(records);
  EXPECT_EQ(Unwrap(store_->Keys()), keys);
  for (const std::string& text : texts) {
    EXPECT_THAT(Summarize({.only = {{kDevice, {text}}}, .by = {kName, kSoc, kSimulated}}),
                ElementsAre(Group({text, text, "1"}, 1, 10)));
  }
}

TEST_F(StoreTest, CountsBatchesByDayAndPolicy) {
  const int64_t day = DaysAgo(3);
  const int64_t large = 20'991'231'235'959;
  std::vector<Record> records;
  for (const auto& [days_on, policy] : std::vector<std::pair<int, int64_t>>{
           {1, large}, {0, 9}, {1, 10}, {1, 9}, {1, 10}, {-1, 0}, {2, 10}}) {
    records.push_back(RecordOf(static_cast<uint32_t>(records.size()), 1, day + days_on,
                               {ReadingOf(KeyOn("a")), ReadingOf(KeyOn("a", "cpu"))}));
    records.back().policy = policy;
  }
  records.back().simulated = true;
  Append(records);
  EXPECT_THAT(Unwrap(store_->PolicyReach(day)),
              ElementsAre(Reach{day, 9, false, 1}, Reach{day + 1, 9, false, 1},
                          Reach{day + 1, 10, false, 2}, Reach{day + 1, large, false, 1},
                          Reach{day + 2, 10, true, 1}));
}

TEST_F(StoreTest, BoundsTheReachThatDevicesCanInvent) {
  std::vector<Record> records = Records(0, 10'050, DaysAgo(1));
  for (size_t i = 0; i < records.size(); ++i) records[i].policy = std::min<int64_t>(i, 10'040);
  Append(records);
  const std::vector<Reach> reach = Unwrap(store_->PolicyReach(0));
  ASSERT_EQ(reach.size(), 10'000);
  EXPECT_TRUE(std::ranges::is_sorted(reach, {}, &Reach::policy));
  EXPECT_EQ(reach.back(), (Reach{DaysAgo(1), 10'040, false, 10}));
}

TEST_F(StoreTest, HandsOutThePolicyWithTheHighestVersion) {
  const std::string text = "{\"it's\": \"a\\\\b é\"}\n\tsecond line\r\n";
  Unwrap(store_->Publish({9, "nine"}));
  Unwrap(store_->Publish({10, text}));
  Unwrap(store_->Publish({10, text}));
  Unwrap(store_->Publish({2, "two"}));
  Unwrap(store_->ExpireBefore(DaysAgo(-1)));
  const PublishedPolicy latest = Unwrap(Open()->LatestPolicy()).value();
  EXPECT_EQ(latest.version, 10);
  EXPECT_EQ(latest.text, text);
}

TEST_F(StoreTest, KeepsEverythingWhenReopened) {
  Append(Records(0, 3, DaysAgo(1)));
  store_.reset();
  store_ = Open(IfMissing::kFail);
  EXPECT_THAT(Installs(*store_), SizeIs(3));
  EXPECT_THAT(Unwrap(store_->Keys()), SizeIs(1));
  store_ = Open();
  Append(Records(2, 2, DaysAgo(1)));
  EXPECT_THAT(Summarize({}), ElementsAre(Group({}, 4, 40)));
}

TEST_F(StoreTest, ExpiresOldDaysAndTheKeysThatOnlyTheyUsed) {
  const FleetKey gone = KeyOn("gone");
  const FleetKey kept = KeyOn("kept");
  const FleetKey probed = KeyOn("probed");
  Append({RecordOf(1, 1, DaysAgo(5), {ReadingOf(kept), ReadingOf(probed, 0)})});
  Append({RecordOf(2, 2, DaysAgo(6), {ReadingOf(gone), ReadingOf(kept), ReadingOf(probed)}),
          RecordOf(3, 1, DaysAgo(20), {ReadingOf(gone)})});
  Unwrap(store_->ExpireBefore(DaysAgo(5)));
  EXPECT_THAT(Unwrap(store_->Keys()), UnorderedElementsAre(Key(IdOf(kept)), Key(IdOf(probed))));
  EXPECT_THAT(Installs(*store_),
              ElementsAre(UnorderedElementsAre(Field(&Stint::key, IdOf(kept)),
                                               Field(&Stint::key, IdOf(probed)))));
  EXPECT_THAT(Summarize({.by = {kSoc}}), ElementsAre(Group({"kept"}, 1, 10)));
  EXPECT_THAT(Unwrap(store_->PolicyReach(0)), ElementsAre(Reach{DaysAgo(5), 0, false, 1}));
}

TEST_F(StoreTest, KeepsAStintAliveAndItsBatchesCountedOnceAcrossExpiry) {
  const Record recent = RecordOf(2, 1, DaysAgo(1));
  Append({RecordOf(1, 1, DaysAgo(20)), recent});
  Unwrap(store_->ExpireBefore(DaysAgo(5)));
  Append({recent});
  EXPECT_THAT(Installs(*store_), ElementsAre(ElementsAre(Field(&Stint::last, recent.opened))));
  EXPECT_EQ(BatchesIn(*store_), 1);
}

TEST_F(StoreTest, BringsBackAKeyThatAnotherProcessExpired) {
  Append({RecordOf(1, 1, DaysAgo(20))});
  Unwrap(Open()->ExpireBefore(DaysAgo(5)));
  ASSERT_THAT(Unwrap(store_->Keys()), IsEmpty());
  Append({RecordOf(2, 1, DaysAgo(1))});
  EXPECT_THAT(Unwrap(store_->Keys()), SizeIs(1));
  EXPECT_THAT(Summarize({.by = {kSoc}}), ElementsAre(Group({"sm8550"}, 1, 10)));
}

TEST_F(StoreTest, CountsOnceAcrossThreadsAndProcessesWhileItIsRead) {
  const std::unique_ptr<Store> other = Open();
  std::atomic<int> writing = 4;
  std::vector<std::thread> writers;
  for (uint32_t writer = 0; writer < 4; ++writer) {
    // Each sends half of what the next one sends.
    writers.emplace_back([&, writer, &store = writer % 2 ? *other : *store_] {
      for (uint32_t step = 0; step < 6; ++step)
        EXPECT_TRUE(store.Append(Records(writer * 30 + step * 10, 10, DaysAgo(1))));
      --writing;
    });
  }
  for (int reads = 0; writing > 0 && reads < 50; ++reads) {
    EXPECT_TRUE(store_->ScanInstalls(0, [](auto stints) { EXPECT_EQ(stints.size(), 1); }));
    EXPECT_TRUE(store_->Summarize({}));
  }
  for (std::thread& writer : writers) writer.join();
  EXPECT_EQ(BatchesIn(*store_), 150);
  EXPECT_THAT(Installs(*other), SizeIs(150));
  EXPECT_THAT(Summarize({}), ElementsAre(Group({}, 150, 1500)));
}

void ExpectSameInstalls(const std::vector<Install>& actual, const std::vector<Install>& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (size_t i = 0; i < actual.size(); ++i) {
    ASSERT_EQ(actual[i].size(), expected[i].size());
    for (size_t j = 0; j < actual[i].size(); ++j) {
      const Stint& got = actual[i][j];
      const Stint& want = expected[i][j];
      EXPECT_EQ(std::tie(got.key, got.first, got.last, got.mishaps),
                std::tie(want.key, want.first, want.last, want.mishaps));
      for (size_t timed = 0; timed < kTimedCount; ++timed) {
        EXPECT_NEAR(got.log_medians[timed].value_or(-99), want.log_medians[timed].value_or(-99),
                    kTolerance);
      }
    }
  }
}

class RandomFleet {
 public:
  explicit RandomFleet(uint32_t seed) : random_(seed) {}

  uint32_t Below(size_t limit) { return static_cast<uint32_t>(random_() % limit); }

  // No two are opened in the same second, so installs sort in one way only.
  Record NextRecord() {
    Record record = RecordOf(++batches_, Below(25), DaysAgo(1 + Below(12)), {});
    record.opened += batches_;
    record.policy = Below(3);
    record.simulated = Below(4) == 0;
    for (const char* backend : {"cpu:threads=2", "gpu", "npu"}) {
      FleetKey key = KeyOn(Format("soc{}", Below(3)), backend);
      key.api = 33 + static_cast<int>(Below(2));
      key.stage = Below(4) == 0 ? "cold_start" : "";
      key.simulated = record.simulated;
      if (record.readings.empty() || Below(2)) record.readings.push_back(NextReading(key));
    }
    return record;
  }

  SummaryQuery NextQuery() {
    SummaryQuery query{.since_day = DaysAgo(Below(14)), .with_latency = Below(2) == 0};
    for (const Dimension dimension : {kApi, kDay, kName, kBackend, kStage, kSoc, kSimulated}) {
      if (Below(3) == 0) query.by.push_back(dimension);
    }
    if (Below(2)) query.only[kDevice] = {"phone-soc0", "phone-soc2"};
    if (Below(2)) query.only[kStage] = {""};
    if (Below(3) == 0) query.only[kSimulated] = {"1"};
    return query;
  }

 private:
  Reading NextReading(const FleetKey& key) {
    Reading reading{.key = key, .id = IdOf(key)};
    if (!key.stage.empty() || Below(4)) reading.runs = 1 + Below(100'000);
    for (int part = 0; reading.runs > 0 && part < 8; ++part)
      reading.latency.AddToBucket(static_cast<int>(Below(40)) * 20 - 100, Reading::kWeight / 8);
    if (!key.stage.empty()) return reading;
    for (std::optional<float>& log_median : reading.log_medians) {
      if (Below(2)) log_median = static_cast<float>(Below(160'000)) / 1e4f - 2;
    }
    for (bool& mishap : reading.mishaps) mishap = Below(6) == 0;
    return reading;
  }

  std::mt19937 random_;
  uint32_t batches_ = 0;
};

TEST_F(StoreTest, AgreesWithAModelHoweverRecordsAreRepeatedOrOrdered) {
  RandomFleet fleet(1);
  StoreModel model;
  std::vector<Record> made;
  for (int round = 0; round < 8; ++round) {
    SCOPED_TRACE(round);
    for (int i = 0; i < 60; ++i) made.push_back(fleet.NextRecord());
    for (int append = 0; append < 3; ++append) {
      std::vector<Record> drawn(1 + fleet.Below(80));
      for (Record& record : drawn) record = made[fleet.Below(made.size())];
      Append(drawn);
      model.Append(drawn);
    }
    if (round % 3 == 2) store_ = Open();

    const int64_t since_day = DaysAgo(fleet.Below(14));
    EXPECT_EQ(Unwrap(store_->Keys()), model.Keys());
    ExpectSameInstalls(Installs(*store_, since_day), model.Installs(since_day));
    EXPECT_THAT(Unwrap(store_->PolicyReach(since_day)),
                testing::UnorderedElementsAreArray(model.PolicyReach(since_day)));
    for (int i = 0; i < 4; ++i) {
      const SummaryQuery query = fleet.NextQuery();
      const std::vector<SummaryRow> rows = Summarize(query);
      EXPECT_TRUE(std::ranges::is_sorted(rows, std::greater(), &SummaryRow::readings));
      StoreModel::Summary summary;
      for (const SummaryRow& row : rows)
        summary[row.values] = {row.readings, row.runs, row.latency.buckets()};
      EXPECT_EQ(summary.size(), rows.size());
      EXPECT_EQ(summary, model.Summarize(query));
    }
  }
}

}  // namespace
}  // namespace seatrial::store_testing
