#include <cmath>

#include "lab/benchmark_model/op_profile.h"
#include "lab/benchmark_model/phase.h"
#include "support/testing.h"

namespace seatrial::benchmark_model {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

RunTimes TimesOf(const std::vector<Nanos>& micros) {
  RunTimes times;
  for (const Nanos sample : micros) times.Add(sample * kMicrosecond);
  return times;
}

TEST(RunTimes, GivesTheFiguresOfKnownSamples) {
  std::vector<Nanos> shuffled(100);
  for (int i = 0; i < 100; ++i) shuffled[i] = (i + 1) * 37 % 100 + 1;
  const RunTimes times = TimesOf(shuffled);
  EXPECT_EQ(times.CountLine(),
            "count=100 first=38 curr=1 min=1 max=100 "
            "avg=50.5 std=29 p5=6 median=51 p95=96");
  // The deviation of 1 to n is the root of (n * n - 1) / 12.
  EXPECT_EQ(times.SpreadLine(),
            "Latency spread (us): Standard deviation: "
            "28.87, P50: 51.00, P90: 91.00, P95: 96.00");
}

TEST(RunTimes, TheAddedLineHasNoneOfGooglesWords) {
  EXPECT_THAT(TimesOf({1, 2}).SpreadLine(),
              Not(ContainsRegex("=|count|first|curr|min|max|avg|std|median|p95|Inference|Init")));
}

TEST(RunTimes, WritesFewAndLargeSamplesAsGoogleDoes) {
  EXPECT_EQ(TimesOf({}).CountLine(), "count=0 p5=0 median=0 p95=0");
  EXPECT_EQ(TimesOf({1010898}).moments().Text(), "count=1 curr=1010898");
  EXPECT_THAT(TimesOf({1010897, 1010899}).CountLine(), HasSubstr(" avg=1.0109e+06 std=1 "));
}

TEST(RunTimes, TheMeanLiesBetweenTheEnds) {
  RunTimes times;
  times.Add(1600);
  times.Add(1800);
  EXPECT_THAT(times.CountLine(), HasSubstr("min=1 max=2 avg=1.7 "));
}

TEST(RunTimes, KeepsABoundedSampleOfTheWholeSeries) {
  constexpr Nanos kCount = 1'000'000;
  RunTimes times;
  for (Nanos i = 0; i < kCount; ++i) times.Add(i);
  EXPECT_EQ(times.kept(), RunTimes::kMaxSamples);
  EXPECT_EQ(times.moments().mean(), (kCount - 1) / 2.0);
  EXPECT_NEAR(times.moments().deviation(), kCount / std::sqrt(12), 0.01);
  for (const int percent : {5, 50, 90}) {
    EXPECT_NEAR(static_cast<double>(times.Percentile(percent)), percent * 0.01 * kCount,
                kCount / 200.0);
  }
}

struct PretendClock {
  Nanos& now;

  Nanos Read() const { return now; }
  void Sleep(Nanos time) const { now += time; }
};

// When each run starts, in milliseconds. The first takes `first_ms`, and the
// others 10.
std::vector<Nanos> Starts(const Phase& phase, Nanos first_ms = 10) {
  Nanos now = 0;
  std::vector<Nanos> starts;
  const auto run = [&]() -> Result<> {
    starts.push_back(now / kMillisecond);
    now += (starts.size() == 1 ? first_ms : 10) * kMillisecond;
    return {};
  };
  const RunTimes times = Unwrap(TimePhase(phase, run, PretendClock{now}));
  if (starts.size() > 1) {
    EXPECT_EQ(times.moments().last(), 10 * kMillisecond) << "a rest was timed";
  }
  return starts;
}

TEST(Phase, NeedsBothMinimums) {
  EXPECT_EQ(Starts({.min_runs = 3, .min_seconds = 0.015, .max_seconds = 9}).size(), 3);
  EXPECT_EQ(Starts({.min_runs = 3, .min_seconds = 0.095, .max_seconds = 9}).size(), 10);
  EXPECT_EQ(Starts({.min_runs = 0, .min_seconds = -1, .max_seconds = 9}).size(), 0);
}

TEST(Phase, StartsNoRunPastTheMaximum) {
  EXPECT_THAT(Starts({.min_runs = 50, .min_seconds = 1, .max_seconds = 0.025}),
              ElementsAre(0, 10, 20));
  EXPECT_THAT(Starts({.min_runs = 50, .max_seconds = 1, .delay_seconds = 1e300}), ElementsAre(0));
}

TEST(Phase, RestsBetweenRuns) {
  EXPECT_THAT(Starts({.min_runs = 3, .max_seconds = 9, .delay_seconds = 0.5}),
              ElementsAre(0, 510, 1020));
}

TEST(Phase, AFrequencyReplacesTheDelayAndCatchesUp) {
  EXPECT_THAT(Starts({.min_runs = 5, .max_seconds = 9, .delay_seconds = 2, .frequency = 8}, 300),
              ElementsAre(0, 300, 310, 375, 500));
}

TEST(Phase, EndsAtTheFirstFailure) {
  int runs = 0;
  const auto run = [&]() -> Result<> { return BadInput("run {}", ++runs); };
  EXPECT_THAT(TimePhase({.min_runs = 9, .max_seconds = 9}, run), IsBadInput("run 1"));
}

OpProfile TwoRuns() {
  Graph graph;
  graph.subgraphs.push_back(
      {.tensors = {{.spec = {"a"}}, {.spec = {"b"}}}, .nodes = {{.outputs = {0, 1}}}});
  OpProfile profile;
  for (const double scale : {1e6, 3e6}) {
    profile.AddRun(graph,
                   std::vector<OpTime>{
                       {.op = "SPLIT", .mean_ns = scale, .calls = 1},
                       {.op = "Add", .inside_delegate = true, .mean_ns = 3 * scale, .calls = 2},
                       {.op = "Own", .inside_delegate = true, .mean_ns = 5e3, .nested = true}});
  }
  return profile;
}

TEST(OpProfile, AddsUpRunsAndKeepsNestedTimeApart) {
  EXPECT_THAT(ProfileTables(TwoRuns(), true),
              testing::AllOf(HasSubstr("name\nSPLIT, 1, 2, 25%, 25%, 0, 1, [a\t b]:0\n"
                                       "Add, 1.5, 3, 75%, 100%, 0, 2, Delegate/Add:0\n\n"),
                             HasSubstr("name\nAdd, 1.5, 3, 75%, 75%, 0, 2, Delegate/Add:0\nSPLIT"),
                             HasSubstr("called\nAdd, 1, 6, 75%, 75%, 0, 2\n"),
                             HasSubstr("count=2 first=4000 curr=12000 min=4000 max=12000 avg=8000"),
                             HasSubstr("Delegate internal: \n"),
                             HasSubstr("DelegateOpInvoke, 0.005, 0.005, 100%")));
}

TEST(OpProfile, TablesHaveGooglesColumns) {
  EXPECT_THAT(ProfileTables(TwoRuns(), false),
              HasSubstr("\t" + std::string(35, ' ') +
                        "SPLIT\t    1.000\t    2.000\t 25.000%\t 25.000%\t     "
                        "0.000\t        1\t"
                        "[a, b]:0\n"));
}

}  // namespace
}  // namespace seatrial::benchmark_model
