#include <set>
#include <thread>

#include "base/text.h"
#include "support/testing.h"
#include "telemetry/recorder.h"
#include "telemetry/spool.h"

namespace seatrial {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Key;
using testing::Pair;

constexpr int64_t kHour = 3600;
constexpr int64_t kToday = kHour * 24 * 20'000;

uint64_t Total(const Histogram& histogram) {
  uint64_t total = 0;
  for (const auto& [bucket, count] : histogram.buckets()) total += count;
  return total;
}

TEST(Recorder, HoldsNothingWhileOff) {
  Recorder recorder;
  recorder.Use("cpu");
  recorder.RecordInference(kMillisecond);
  recorder.RecordStage("resize", kMillisecond);
  EXPECT_THAT(recorder.Take(), IsEmpty());
  recorder.Enable(true);
  recorder.RecordInference(kMillisecond);
  recorder.Enable(false);
  EXPECT_THAT(recorder.Take(), IsEmpty());
  EXPECT_THAT(recorder.Recent("inference"), IsEmpty());
}

TEST(Recorder, KeepsBackendsApartAndHandsOverOnce) {
  Recorder recorder;
  recorder.Enable(true);
  recorder.Use("cpu");
  recorder.RecordInference(1024 * kMicrosecond);
  recorder.Use("gpu");
  recorder.RecordStage("resize", kMillisecond);
  recorder.Count("gpu", "fallback");
  const std::vector<TelemetryRow> rows = recorder.Take();
  ASSERT_EQ(rows.size(), 2);
  EXPECT_THAT(rows[0].timings_us.at("inference").buckets(), ElementsAre(Pair(319, 1)));
  EXPECT_THAT(rows[1].timings_us, ElementsAre(Key("resize")));
  EXPECT_THAT(rows[1].counts, ElementsAre(Pair("fallback", 1), Pair("used", 1)));
  EXPECT_THAT(recorder.Take(), IsEmpty());
}

TEST(Recorder, TakesOnlyAFewPlainStageNames) {
  Recorder recorder;
  recorder.Enable(true);
  recorder.Use("cpu");
  for (const char* name :
       {"/sdcard/a.jpg", "Who am I", "", "inference", "control", "probe_inference"})
    recorder.RecordStage(name, 1);
  EXPECT_THAT(recorder.Take()[0].timings_us, IsEmpty());
  for (int i = 0; i < 40; ++i) recorder.RecordStage(Format("stage_{}", i), 1);
  EXPECT_EQ(recorder.Take()[0].timings_us.size(), Recorder::kMostStages);
}

TEST(Recorder, TheWindowRollsAndNoSampleIsLostToAReader) {
  Recorder recorder;
  recorder.Enable(true);
  recorder.Use("cpu");
  std::vector<TelemetryRow> rows;
  std::thread writer([&] {
    for (Nanos time = 1; time <= 20'000; ++time) recorder.RecordInference(time);
  });
  for (int i = 0; i < 50; ++i) {
    for (const TelemetryRow& row : recorder.Take()) MergeRow(rows, row);
  }
  writer.join();
  for (const TelemetryRow& row : recorder.Take()) MergeRow(rows, row);
  EXPECT_EQ(Total(rows[0].timings_us["inference"]), 20'000);
  const std::vector<double> recent = recorder.Recent("inference");
  EXPECT_EQ(std::tuple(recent.size(), recent.front(), recent.back()),
            std::tuple(256, 19'745, 20'000));
}

TEST(Batch, TheFirstFormatIsReadAndWrittenWhole) {
  const std::string json =
      R"({"format":"seatrial.telemetry/1","id":"a","install":"b","opened":5,"origin":{"api":34,"soc":"SM8550"},)"
      R"("rows":[{"backend":"npu","counts":{"used":2},"model":"c","timings_us":{"inference":[[-3,1],[320,7]]}}]})";
  EXPECT_EQ(EncodeBatch(DecodeBatch(json).value()), json);
  EXPECT_EQ(DecodeBatch(R"({"format":"seatrial.telemetry/2"})"), std::nullopt);
  const std::string head = R"({"format":"seatrial.telemetry/1",)";
  EXPECT_EQ(DecodeBatch(head + R"("rows":[{"timings_us":{"a":[[1e300,1]]}}]})"), std::nullopt);
  EXPECT_NE(DecodeBatch(head + R"("of_a_later_release":0.5})"), std::nullopt);
}

TEST(Batch, NoNumberIsWrappedToFit) {
  const auto decodes = [](const std::string& fields) {
    return DecodeBatch(R"({"format":"seatrial.telemetry/1",)" + fields + "}").has_value();
  };
  // The text around a number, the last one that fits there, and the first that does not.
  const std::vector<std::array<std::string, 4>> cases = {
      {R"("opened":)", "", "9223372036854775807", "9223372036854775808"},
      {R"("origin":{"policy":)", "}", "9223372036854775807", "9223372036854775808"},
      {R"("origin":{"api":)", "}", "2147483647", "2147483648"},
      {R"("origin":{"api":)", "}", "1", "true"},
      {R"("rows":[{"variant":)", "}]", "-2147483648", "-2147483649"},
      {R"("rows":[{"counts":{"crash":)", "}}]", "0", "-1"},
      {R"("rows":[{"counts":{"crash":)", "}}]", "18446744073709551615", "18446744073709551616"},
      {R"("rows":[{"timings_us":{"a":[[)", ",1]]}}]", "2147483647", "2147483648"},
      {R"("rows":[{"timings_us":{"a":[[1,)", "]]}}]", "0", "-1"},
      {R"("rows":[{"timings_us":{"a":[[1,9223372036854775808],[1,)", "]]}}]", "9223372036854775807",
       "9223372036854775808"},
  };
  for (const auto& [before, after, fits, too_much] : cases) {
    EXPECT_TRUE(decodes(Format("{}{}{}", before, fits, after))) << before;
    EXPECT_FALSE(decodes(Format("{}{}{}", before, too_much, after))) << before;
  }
}

class Spooled : public testing::Test {
 protected:
  void Use(int64_t now, const std::string& model = "m") const {
    Unwrap(spool_.Add({{TelemetryRow{.model = model, .backend = "cpu", .counts = {{"used", 1}}}}},
                      now));
  }
  std::vector<Batch> Deliver(int64_t now, bool accept = true, int64_t interval = 0) const {
    std::vector<Batch> batches;
    spool_.Deliver(
        [&](std::string_view json) { return batches.push_back(DecodeBatch(json).value()), accept; },
        interval, now);
    return batches;
  }

  const ScratchFolder folder_ = Unwrap(ScratchFolder::Make());
  Spool spool_{folder_.path(), {.fingerprint = "old"}};
};

TEST_F(Spooled, RowsGatherUntilTheIntervalIsOver) {
  Use(kToday);
  Use(kToday + kHour);
  EXPECT_THAT(Deliver(kToday + kHour, true, 6 * kHour), IsEmpty());
  const std::vector<Batch> batches = Deliver(kToday + 6 * kHour, true, 6 * kHour);
  ASSERT_EQ(batches.size(), 1);
  EXPECT_EQ(batches[0].rows.at(0).counts.at("used"), 2);
  EXPECT_THAT(Deliver(kToday + 7 * kHour), IsEmpty());
}

TEST_F(Spooled, ABatchHasNoMoreRowsThanAServerTakes) {
  std::vector<TelemetryRow> rows(Batch::kMostRows);
  for (size_t i = 0; i < rows.size(); ++i) rows[i].model = Format("{}", i);
  Unwrap(spool_.Add(rows, kToday));
  Use(kToday);
  EXPECT_EQ(Deliver(kToday).size(), 2);
}

TEST_F(Spooled, ARefusedBatchComesAgainUnchanged) {
  Use(kToday);
  const Batch refused = Deliver(kToday, false).at(0);
  Use(kToday + 1);
  const std::vector<Batch> batches = Deliver(kToday + 1);
  ASSERT_EQ(batches.size(), 2);
  EXPECT_EQ(EncodeBatch(batches[0]), EncodeBatch(refused));
  EXPECT_NE(batches[1].id, refused.id);
}

TEST_F(Spooled, AnOsUpdateStartsANewBatch) {
  Use(kToday);
  spool_ = {folder_.path(), {.fingerprint = "new"}};
  Use(kToday + 1);
  const std::vector<Batch> batches = Deliver(kToday + 1);
  EXPECT_EQ(batches.at(0).origin.fingerprint, "old");
  EXPECT_EQ(batches.at(1).origin.fingerprint, "new");
}

TEST_F(Spooled, TheIdChangesEveryThirtyDaysAndWhenCleared) {
  const auto id_on = [&](int64_t day) {
    Use(kToday + day * 24 * kHour);
    return Deliver(kToday + day * 24 * kHour).at(0).install;
  };
  const std::string first = id_on(0);
  EXPECT_EQ(id_on(29), first);
  const std::string second = id_on(30);
  spool_.Clear();
  EXPECT_EQ((std::set{first, second, id_on(31)}).size(), 3);
}

TEST_F(Spooled, IsBoundedInCountAgeAndSize) {
  for (int i = 0; i < 40; ++i) {
    Use(kToday + i);
    Deliver(kToday + i, false);
  }
  EXPECT_EQ(Deliver(kToday + 40, false).at(0).opened, kToday + 40 - int64_t{Spool::kMostBatches});
  EXPECT_THAT(Deliver(kToday + 40 + Spool::kLifetime), IsEmpty());
  for (char model = 'a'; model < 'f'; ++model) Use(kToday, std::string(30'000, model));
  const std::vector<Batch> batches = Deliver(kToday);
  EXPECT_EQ(batches.size(), 3);
  for (const Batch& batch : batches) EXPECT_LE(EncodeBatch(batch).size(), Spool::kMaxBatchBytes);
}

TEST_F(Spooled, ACutBatchIsNeverSent) {
  Use(kToday);
  const std::string whole = Unwrap(ReadFile(folder_.path() + "/open"));
  for (size_t length = 0; length < whole.size(); ++length) {
    for (const std::string& name : {std::string("/open"), Format("/batch-{:012}-x", kToday)}) {
      Overwrite(folder_.path() + name, whole.substr(0, length));
    }
    ASSERT_THAT(Deliver(kToday), IsEmpty()) << length;
  }
  Use(kToday);
  EXPECT_EQ(Deliver(kToday).size(), 1);
}

}  // namespace
}  // namespace seatrial
