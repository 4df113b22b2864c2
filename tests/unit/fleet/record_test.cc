#include "fleet/record.h"

#include <cmath>
#include <set>

#include "support/testing.h"
#include "telemetry/recorder.h"

namespace seatrial {
namespace {

using testing::ElementsAre;
using testing::Pair;

Histogram Of(std::initializer_list<std::pair<int, uint64_t>> buckets) {
  Histogram histogram;
  for (const auto& [bucket, count] : buckets) histogram.AddToBucket(bucket, count);
  return histogram;
}

Batch Valid() {
  return {.id = "000102030405060708090a0b0c0d0eff",
          .install = std::string(32, 'a'),
          .opened = 1'800'000'000,
          .origin = {.soc = "SM8550", .api = 34, .fingerprint = std::string(150, 'f'), .policy = 7},
          .rows = {{.model = "0123456789abcdef0123456789abcdef",
                    .backend = "gpu:precision=fp16",
                    .timings_us = {{"inference", Of({{320, 10}})}}}}};
}

Reading ReadingOf(const Histogram& inference) {
  Batch batch = Valid();
  batch.rows[0].timings_us["inference"] = inference;
  return Unwrap(Digest(batch)).readings.at(0);
}

double MedianBucket(const Reading& reading) { return *reading.log_medians[0] / std::log(2.0) * 32; }

TEST(KeyIds, NeverChange) {
  // Python: blake2b(b"6:digits4:ab121:1...", digest_size=16), its first 63 bits.
  EXPECT_EQ(IdOf({"digits", "ab12", 1, "litert 2", "gpu", "resize", "SM8550", "Acme", "Phone", 34,
                  "acme/1", "v1", true}),
            4917564185082210339);
}

TEST(KeyIds, TellWhereAFieldEnds) {
  const std::set ids = {IdOf({.soc = "ab"}), IdOf({.soc = "a", .manufacturer = "b"}),
                        IdOf({.manufacturer = "ab"}), IdOf({.soc = "a1:b"})};
  EXPECT_EQ(ids.size(), 4);
}

TEST(Digests, KeepWhatTheFinderNeeds) {
  Batch batch = Valid();
  batch.rows[0].counts = {{"not_delegated", 1}, {"crash", 0}, {"hang", UINT64_MAX}, {"new", 1}};
  for (const char* name : {"cold_start", "control", "probe_inference", "probe_new", "resize"})
    batch.rows[0].timings_us[name] = Of({{352, 2}});
  const Record record = Unwrap(Digest(batch));
  EXPECT_EQ(record.batch[1], 1);
  EXPECT_EQ(record.batch[15], 0xff);
  EXPECT_EQ(record.install[0], 0xaa);
  EXPECT_EQ(record.policy, 7);
  ASSERT_EQ(record.readings.size(), 3);
  const Reading& main = record.readings[0];
  EXPECT_EQ(main.key.name, "0123456789ab");
  EXPECT_EQ(main.runs, 10);
  EXPECT_THAT(main.mishaps, ElementsAre(true, false, false, false, true, false));
  EXPECT_NEAR(std::exp(*main.log_medians[0]), Histogram::ValueOf(320), 0.01);
  for (size_t timed = 1; timed < kTimedCount; ++timed)
    EXPECT_NEAR(std::exp(*main.log_medians[timed]), Histogram::ValueOf(352), 0.01);
  EXPECT_EQ(record.readings[1].key.stage, "cold_start");
  const Reading& stage = record.readings[2];
  EXPECT_EQ(stage.key.stage, "resize");
  EXPECT_EQ(stage.id, IdOf(stage.key));
  EXPECT_EQ(stage.runs, 2);
  EXPECT_THAT(stage.latency.buckets(), ElementsAre(Pair(352, 1000)));
  EXPECT_THAT(stage.log_medians, testing::Each(std::nullopt));
  EXPECT_THAT(stage.mishaps, testing::Each(false));
}

TEST(Digests, InterpolateTheMedian) {
  EXPECT_NEAR(MedianBucket(ReadingOf(Of({{100, 1}, {101, 4}, {300, 3}}))), 101.75, 1e-3);
  EXPECT_NEAR(MedianBucket(ReadingOf(Of({{100, 5}, {105, 0}, {111, 5}}))), 106, 1e-3);
}

TEST(Digests, LeaveTheUnmeasuredAbsent) {
  const Reading reading = ReadingOf(Of({{100, 0}}));
  EXPECT_EQ(reading.runs, 0);
  EXPECT_FALSE(reading.log_medians[0]);
  EXPECT_TRUE(reading.latency.buckets().empty());
}

RC_GTEST_PROP(Digests, WeighEveryBatchAlike, (const std::map<uint8_t, uint16_t>& buckets)) {
  Histogram histogram = Of({{500, 1}});
  for (const auto& [bucket, count] : buckets) histogram.AddToBucket(bucket, count);
  const Reading reading = ReadingOf(histogram);
  uint64_t weight = 0;
  for (const auto& [bucket, count] : reading.latency.buckets()) {
    const double share =
        static_cast<double>(histogram.buckets().at(bucket)) / static_cast<double>(reading.runs);
    RC_ASSERT(count > 0U);
    RC_ASSERT(std::abs(static_cast<double>(count) - share * 1000) <= 1.0);
    weight += count;
  }
  RC_ASSERT(weight == Reading::kWeight);
}

TEST(Digests, MergeRowsThatSpellOneBackendApart) {
  Batch batch = Valid();
  batch.rows.push_back(batch.rows[0]);
  batch.rows[0].backend = "gpu: precision=fp16, threads=2";
  batch.rows[1].backend = "gpu:threads=2,precision=fp16";
  batch.rows[1].counts["leak"] = 1;
  const Record record = Unwrap(Digest(batch));
  ASSERT_EQ(record.readings.size(), 1);
  EXPECT_EQ(record.readings[0].key.backend, "gpu:threads=2,precision=fp16");
  EXPECT_EQ(record.readings[0].runs, 20);
  EXPECT_TRUE(record.readings[0].mishaps[static_cast<size_t>(Mishap::kLeak)]);
}

TEST(Digests, MakeOddTextHarmless) {
  Batch batch = Valid();
  batch.origin.device = std::string("小米\0\n\x1b\xff", 10);
  batch.rows[0].backend = "external:name=a\x1bz";
  const FleetKey key = Unwrap(Digest(batch)).readings[0].key;
  EXPECT_EQ(key.device, R"(小米\x00\x0a\x1b\xff)");
  EXPECT_EQ(key.backend, R"(external:name=a\x1bz)");
}

TEST(Digests, MeasureTextAsItIsKept) {
  Batch batch = Valid();
  batch.origin.soc.assign(64, '\1');
  batch.origin.driver.assign(256, 'x');
  EXPECT_EQ(Unwrap(Digest(batch)).readings[0].key.soc.size(), 256);
}

TEST(Digests, TakeTheRecordersExtremes) {
  Recorder recorder;
  recorder.Enable(true);
  recorder.Use("cpu");
  recorder.RecordInference(0);
  recorder.RecordInference(kForever);
  recorder.RecordStage(std::string(32, 's'), 1);
  Batch batch = Valid();
  batch.rows = recorder.Take();
  batch.rows[0].model = Valid().rows[0].model;
  batch.rows[0].timings_us["coarse"].Add(0);
  EXPECT_EQ(Unwrap(Digest(batch)).readings.size(), 3);
}

TEST(Digests, RefuseWhatTheLibraryCouldNotHaveMade) {
  const auto add_series = [](Batch& b, int count) {
    for (int i = 0; i < count; ++i) b.rows[0].timings_us[std::to_string(i)] = {};
  };
  const std::vector<std::pair<std::string, std::function<void(Batch&)>>> cases = {
      {"id must", [](Batch& b) { b.id.pop_back(); }},
      {"id must", [](Batch& b) { b.id[0] = 'g'; }},
      {"install must", [](Batch& b) { b.install.clear(); }},
      {"opened", [](Batch& b) { b.opened = INT64_MIN; }},
      {"opened", [](Batch& b) { b.opened = INT64_MAX; }},
      {"policy", [](Batch& b) { b.origin.policy = -1; }},
      {"api", [](Batch& b) { b.origin.api = 10'001; }},
      {"driver is longer", [](Batch& b) { b.origin.driver.resize(257); }},
      {"runtime is longer", [](Batch& b) { b.rows[0].runtime.resize(257); }},
      {"soc is longer", [](Batch& b) { b.origin.soc.assign(65, '\1'); }},
      {"1000 bytes together",
       [](Batch& b) {
         b.origin.soc = b.origin.device = b.origin.driver = b.rows[0].runtime =
             std::string(256, 'x');
       }},
      {"rows", [](Batch& b) { b.rows.clear(); }},
      {"rows", [](Batch& b) { b.rows.resize(257, b.rows[0]); }},
      {"model must", [](Batch& b) { b.rows[0].model = "/data/model.tflite"; }},
      {"name must", [](Batch& b) { b.rows[0].name = "<b>"; }},
      {"variant", [](Batch& b) { b.rows[0].variant = -1; }},
      {"the kind", [](Batch& b) { b.rows[0].backend = "tpu"; }},
      {"only by the name", [](Batch& b) { b.rows[0].backend = "external:path=./x.so"; }},
      {"series' name", [](Batch& b) { b.rows[0].timings_us["a b"] = {}; }},
      {"series' name", [](Batch& b) { b.rows[0].timings_us[""] = {}; }},
      {"bucket", [](Batch& b) { b.rows[0].timings_us["a"] = Of({{1024, 1}}); }},
      {"bucket", [](Batch& b) { b.rows[0].timings_us["a"] = Of({{-321, 1}}); }},
      {"samples", [](Batch& b) { b.rows[0].timings_us["a"] = Of({{1, 2}, {2, UINT64_MAX}}); }},
      {"more than 64 series", [&](Batch& b) { add_series(b, 64); }},
      {"more than 1024 series",
       [&](Batch& b) {
         add_series(b, 63);
         b.rows.resize(17, b.rows[0]);
       }},
  };
  for (const auto& [cause, damage] : cases) {
    Batch batch = Valid();
    damage(batch);
    EXPECT_THAT(Digest(batch), IsBadInput(cause));
  }
}

}  // namespace
}  // namespace seatrial
