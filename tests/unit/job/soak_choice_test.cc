#include "job/soak_choice.h"

#include "base/wire.h"
#include "support/evidence.h"

namespace seatrial {
namespace {

using testing::ElementsAre;

std::vector<std::string> Soaked(const std::vector<std::string>& named) {
  TrialResult trial{.evidence = {Passed("cpu:threads=1", {900}), Passed("cpu:threads=2", {500}),
                                 Passed("cpu:precision=fp16,threads=1", {700}),
                                 Passed("cpu:precision=fp16,threads=2", {400}),
                                 Passed("gpu", {100}),
                                 Evidence{Unwrap(ParseBackend("npu")), Status::kCrashed}}};
  trial.decision = Decide(trial.evidence, {});
  std::vector<Backend> requests;
  for (const std::string& text : named) requests.push_back(Unwrap(ParseBackend(text)));
  std::vector<std::string> names;
  for (const Backend& backend : BackendsToSoak(trial, requests)) names.push_back(ToText(backend));
  return names;
}

std::string Name(const char* text) { return ToText(Unwrap(ParseBackend(text))); }

TEST(SoakChoice, IsTheBaselineAndTheChoice) {
  EXPECT_THAT(Soaked({}), ElementsAre("cpu:threads=2", "gpu"));
}

TEST(SoakChoice, OfASearchedThreadCountOnlyTheBest) {
  EXPECT_THAT(Soaked({"cpu", "gpu", "npu"}),
              ElementsAre("cpu:threads=2", "gpu", Name("cpu:precision=fp16,threads=2")));
}

TEST(SoakChoice, ANamedThreadCountEvenIfItLost) {
  EXPECT_THAT(
      Soaked({"cpu", "gpu", "cpu:precision=fp32,threads=1"}),
      ElementsAre("cpu:threads=2", "gpu", Name("cpu:precision=fp16,threads=2"), "cpu:threads=1"));
}

TEST(SoakRecord, CrossesTheWire) {
  const SoakRecord sent{.load = {1, 3, FrameStats{120, 6}},
                        .slices = {{2, 40, {7, 8}}},
                        .samples = {{.thermal = {.status = 2}}},
                        .batterystats = "history"};
  const SoakRecord got = wire::Decode<SoakRecord>(wire::Encode(sent)).value();
  EXPECT_EQ(got.load.frames.value().janky, 6);
  EXPECT_THAT(got.slices.at(0).latencies, ElementsAre(7, 8));
  EXPECT_EQ(got.samples.at(0).thermal.status, 2);
  EXPECT_EQ(got.batterystats, "history");
}

}  // namespace
}  // namespace seatrial
