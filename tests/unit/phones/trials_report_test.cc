#include "phones/trials_report.h"

#include "lab/trial_text.h"
#include "support/testing.h"

// Every figure here is synthetic.

namespace seatrial {
namespace {

using testing::ContainsRegex;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

Evidence Ended(const char* backend, Status status) {
  return {.backend = Unwrap(ParseBackend(backend)), .status = status};
}

Evidence Passed(const char* backend, Nanos latency_ms, Nanos cold_ms) {
  Evidence evidence = Ended(backend, Status::kPassed);
  evidence.processes = {
      {.start = cold_ms * kMillisecond, .latencies = {latency_ms * kMillisecond}}};
  if (!evidence.backend.can_be_baseline()) {
    evidence.delegation = {.nodes = 70, .delegated = 68, .partitions = 2};
  }
  return evidence;
}

// The first backend is the baseline.
TrialResult On(const std::string& tier, const std::string& model, std::vector<Evidence> evidence,
               size_t chosen = 0) {
  TrialResult result{.model = {.name = "m.tflite", .hash = "1"},
                     .device = {.model = model, .soc = "SM8650"},
                     .evidence = std::move(evidence),
                     .phone = LabPhone{.serial = "S-" + tier, .tier = tier}};
  if (result.evidence[0].passed()) {
    result.decision = {result.evidence[chosen].backend, result.evidence[0].backend};
  }
  return result;
}

std::string Tables(const std::vector<TrialResult>& results) {
  const std::string text = TrialsText({results});
  return text.substr(text.find("m.tflite, by tier"));
}

const Evidence& Cpu() {
  static const Evidence cpu = Passed("cpu:threads=4", 12, 40);
  return cpu;
}

TEST(TrialsText, WithoutPhonesIsThePagesAlone) {
  TrialResult result = On("", "", {Cpu()});
  result.phone.reset();
  EXPECT_EQ(TrialsText({{result, result}}), TrialText(result) + "\n" + TrialText(result));
  EXPECT_THAT(TrialsJson({{result}}), Not(HasSubstr("failed_devices")));
}

TEST(TrialsText, HasARowForEachPhone) {
  const Evidence gpu = Passed("gpu:precision=fp16", 4, 900);
  const Evidence npu = Passed("npu", 3, 2000);
  const Evidence absent = Ended("npu", Status::kUnavailable);
  const Evidence wrong = Ended("gpu:precision=fp16", Status::kWrongOutput);
  EXPECT_EQ(Tables({On("flagship", "SM-S928B", {Cpu(), npu, gpu}, 2),
                    On("mid-range", "Pixel 7a", {Cpu(), gpu, npu}),
                    On("entry", "moto e13", {Cpu(), wrong, absent})}),
            R"(m.tflite, by tier:

tier       phone     SoC     baseline           P50     cold  accelerator             P50    cold       nodes  use
flagship   SM-S928B  SM8650  cpu:threads=4  12.0 ms  40.0 ms  gpu:precision=fp16  4.00 ms  900 ms  68/70 in 2  accelerator
mid-range  Pixel 7a  SM8650  cpu:threads=4  12.0 ms  40.0 ms  npu                 3.00 ms  2.00 s  68/70 in 2  baseline
entry      moto e13  SM8650  cpu:threads=4  12.0 ms  40.0 ms  gpu wrong_output                                 baseline
)");
}

TEST(TrialsText, SaysWhyNothingPassedOrAnotherCpuWon) {
  const Evidence half = Passed("cpu:precision=fp16", 6, 40);
  EXPECT_THAT(Tables({On("a", "A", {Cpu(), half}, 1)}),
              ContainsRegex("none tried +cpu:precision=fp16\n"));
  EXPECT_THAT(
      Tables({On("a", "A", {Ended("cpu", Status::kCrashed), Ended("gpu", Status::kUnavailable)})}),
      ContainsRegex("SM8650 +none +none available +none\n"));
}

TEST(TrialsText, GivesTheAccuracyDeltaInPoints) {
  TrialResult result = On("a", "A", {Cpu(), Passed("npu", 3, 50)});
  result.evidence[0].accuracy = {.samples = 1000, .right = 900};
  result.evidence[1].accuracy = {.samples = 1000, .right = 896, .gained = 1, .lost = 5};
  EXPECT_THAT(Tables({result}), ContainsRegex("40.0 ms +\\+0.0 +npu .* 50.0 ms +-0.4 "));
}

TEST(TrialsText, MarksAStandInAndTellsTwinsApart) {
  TrialResult stand_in = On("b", "Pixel\n8", {Cpu()});
  stand_in.phone->not_a_phone = "it is an emulator";
  const std::string text = Tables({On("a", "Pixel\n8", {Cpu()}), stand_in});
  EXPECT_THAT(text, HasSubstr("Pixel\\x0a8 (S-a)    SM8650"));
  EXPECT_THAT(text, HasSubstr("Pixel\\x0a8 (S-b) !  SM8650"));
  EXPECT_THAT(text, EndsWith("\n\n! Pixel\\x0a8 (S-b): these times are not a phone's; it is an "
                             "emulator.\n"));
}

TEST(TrialsText, NeverCallsALoggedMeanAP50) {
  TrialResult logged = On("a", "A", {Cpu(), Passed("npu", 3, 50)});
  logged.evidence[1].delegation.reset();
  for (const double ms : {18, 12, 14}) {
    logged.logged.push_back(
        {.backend = Cpu().backend, .status = Status::kPassed, .latency = {ms * kMillisecond}});
  }
  logged.logged.push_back({.backend = logged.evidence[1].backend,
                           .status = Status::kPassed,
                           .partitions = 2,
                           .latency = {3e6}});
  EXPECT_THAT(Tables({logged}), HasSubstr("?/? in 2"));
  EXPECT_THAT(Tables({logged}), ContainsRegex("baseline +mean .*\n.* 14.0 ms .* unchecked"));
  EXPECT_THAT(Tables({logged}), Not(HasSubstr(" P50 ")));
  EXPECT_THAT(Tables({logged, On("b", "B", {Cpu()})}),
              ContainsRegex("baseline +P50 .*\n.* mean 14.0 ms .*\n.*=4 +12.0 ms"));
}

TEST(TrialsText, HasATableForEachModel) {
  TrialResult other = On("a", "A", {Passed("cpu:threads=1", 99, 40)});
  other.model = {.name = "n.tflite", .hash = "2"};
  EXPECT_THAT(Tables({On("a", "A", {Cpu()}), other}),
              ContainsRegex("12.0 ms[^\n]*\n\nn.tflite, by tier:\n\n[^\n]*\n[^\n]*99.0 ms"));
}

TEST(TrialsText, ListsThePhonesThatFailed) {
  const Trials trials = {{On("a", "A", {Cpu()})},
                         {{{.serial = "X", .tier = "entry"}, "lost"}, {{.serial = "Y"}, "offline"}},
                         /*can_resume=*/true};
  EXPECT_THAT(TrialsText(trials), HasSubstr("\n\n2 phones did not finish:\n  X (entry): lost\n"
                                            "  Y: offline\nRun the same command again to resume"));
  std::string json = TrialsJson(trials);
  std::erase_if(json, [](char c) { return c == ' ' || c == '\n'; });
  EXPECT_THAT(json, EndsWith(R"("failed_devices":[{"serial":"X","tier":"entry","reason":"lost"},)"
                             R"({"serial":"Y","reason":"offline"}]})"));
}

}  // namespace
}  // namespace seatrial
