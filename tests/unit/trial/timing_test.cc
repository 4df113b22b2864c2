#include "trial/timing.h"

#include "support/testing.h"
#include "trial/leak.h"

namespace seatrial {
namespace {

class SilentSystem final : public System {
  std::optional<std::string> Read(const std::string&) const override { return {}; }
  std::optional<std::string> Property(const std::string&) const override { return {}; }
};

// Times runs on a simulated clock; run number n takes `latency(n)`.
struct Simulation {
  Timing Time(const TimingPlan& plan, const std::function<Nanos(int)>& latency) {
    const auto run = [&]() -> Result<> {
      starts.push_back(clock);
      clock += latency(runs++);
      return {};
    };
    const auto beat = [&]() -> Result<> {
      ++beats;
      clock += kMillisecond;
      return {};
    };
    return Unwrap(TimeRuns(
        plan, run, beat, SilentSystem(), [&] { return clock; },
        [&](Nanos duration) { clock += duration + oversleep; }));
  }

  Nanos clock = 0;
  Nanos oversleep = 0;
  std::vector<Nanos> starts;
  int runs = 0;
  int beats = 0;
};

TEST(Timing, BeginsOnceRunsStopGettingFaster) {
  const Timing timing =
      Simulation().Time({.min_runs = 20}, [](int n) { return std::max(10 - n, 2) * kMillisecond; });
  EXPECT_TRUE(timing.settled);
  EXPECT_EQ(timing.latencies, std::vector<Nanos>(20, 2 * kMillisecond));
  EXPECT_EQ(timing.memory_growth, std::nullopt);
}

TEST(Timing, SaysWhenItNeverSettled) {
  EXPECT_FALSE(Simulation().Time({}, [](int n) { return kSecond * 10 / (10 + n); }).settled);
}

TEST(Timing, MeetsBothMinimumsWithinTheMaximum) {
  const TimingPlan plan{.min_runs = 16, .min_duration = 8 * kMillisecond, .max_duration = kSecond};
  const auto runs_at = [&](Nanos latency) {
    return Simulation().Time(plan, [=](int) { return latency; }).latencies.size();
  };
  EXPECT_EQ(runs_at(10 * kMicrosecond), 800);
  EXPECT_EQ(runs_at(10 * kMillisecond), 16);
  EXPECT_EQ(runs_at(5 * kSecond), 3);
}

TEST(Timing, HeartbeatsAreNotTimed) {
  Simulation simulation;
  const Timing timing =
      simulation.Time({.warm_up = false, .min_runs = 10}, [](int) { return 60 * kMillisecond; });
  EXPECT_EQ(simulation.beats, 5);
  EXPECT_THAT(timing.latencies, testing::Each(60 * kMillisecond));
}

TEST(Pacing, KeepsItsPhaseThroughLateWakingAndFromOnePlanToTheNext) {
  Simulation simulation{.oversleep = kMillisecond};
  TimingPlan plan{
      .warm_up = false, .min_runs = 30, .period = 20 * kMillisecond, .first_due = kSecond};
  for (int slice = 0; slice < 3; ++slice) {
    const Timing timing = simulation.Time(plan, [](int) { return 5 * kMillisecond; });
    EXPECT_EQ(timing.latencies, std::vector<Nanos>(30, 5 * kMillisecond));
    plan.first_due = timing.next_due;
    simulation.clock += 3 * kMillisecond;
  }
  for (int n = 0; n < 90; ++n) EXPECT_EQ(simulation.starts[n], (1001 + 20 * n) * kMillisecond);
}

TEST(Pacing, DropsTheFramesThatAStallMissed) {
  Simulation simulation;
  simulation.Time({.warm_up = false, .min_runs = 4, .period = 10 * kMillisecond},
                  [](int n) { return (n == 0 ? 45 : 1) * kMillisecond; });
  EXPECT_THAT(simulation.starts,
              testing::ElementsAre(0, 45 * kMillisecond, 50 * kMillisecond, 60 * kMillisecond));
}

TEST(Pacing, NeverWaitsWhenRunsOutlastThePeriod) {
  Simulation simulation;
  simulation.Time({.warm_up = false, .min_runs = 6, .period = 10 * kMillisecond},
                  [](int) { return 15 * kMillisecond; });
  EXPECT_EQ(simulation.clock, 90 * kMillisecond);
}

TEST(Pacing, BeatsAfterEachRunAtALowRate) {
  Simulation simulation;
  simulation.Time({.warm_up = false, .min_runs = 3, .period = 10 * kSecond, .first_due = kSecond},
                  [](int) { return kMillisecond; });
  EXPECT_EQ(simulation.beats, 3);
}

// Feeds blocks that double in length until there is a finding; `total(n)` is memory after n runs.
LeakFinding Watch(const std::function<int64_t(int64_t)>& total) {
  std::vector<MemoryBlock> blocks;
  for (int64_t done = 0, runs = 40;; done += runs, runs *= 2) {
    blocks.push_back({static_cast<size_t>(runs), total(done + runs) - total(done)});
    if (FindLeak(blocks) != LeakFinding::kKeepWatching) return FindLeak(blocks);
  }
}

TEST(Leak, SteadyGrowthIsALeakButAFillingPoolIsNot) {
  EXPECT_EQ(Watch([](int64_t n) { return n * 1024; }), LeakFinding::kLeaking);
  EXPECT_EQ(Watch([](int64_t n) { return n << 22; }), LeakFinding::kLeaking);
  EXPECT_EQ(Watch([](int64_t) { return 0; }), LeakFinding::kSteady);
  EXPECT_EQ(Watch([](int64_t n) { return std::min<int64_t>(n, 200) << 18; }), LeakFinding::kSteady);
}

}  // namespace
}  // namespace seatrial
