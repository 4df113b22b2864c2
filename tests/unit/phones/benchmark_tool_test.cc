// Every log here is synthetic. tests/integration/lab/test_without_ndk.py reads the real ones.

#include "base/text.h"
#include "lab/trial_json.h"
#include "lab/trial_text.h"
#include "phones/benchmark_tool/drive.h"
#include "phones/benchmark_tool/flags.h"
#include "phones/benchmark_tool/log.h"
#include "phones/benchmark_tool/weigh.h"
#include "support/testing.h"

namespace seatrial {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const std::string kXnnpack = "Created TensorFlow Lite XNNPACK delegate for CPU.\n";
const std::string kGpu = "Use gpu: [1]\nGPU delegate created.\n";
const std::string kWholeGpu =
    kGpu +
    "Explicitly applied GPU delegate, and the model graph will be completely executed by the "
    "delegate.\n";

std::string Opening(const std::string& setup) {
  return "STARTING!\nLog parameter values verbosely: [0]\nGraph: [/m/a b.tflite]\n"
         "Loaded model /m/a b.tflite\n" +
         setup;
}

std::string Log(const std::string& setup, int mean = 1000, int init = 7000) {
  return Opening(setup) +
         Format(
             "The input model file size (MB): 1.5\nInitialized session in 7ms.\n"
             "count=1 curr=3000\n\n"
             "count=50 first=9 curr=9 min=80 max=90000 avg={0} std=12 p5=85 median=99 p95=1800\n\n"
             "Inference timings in us: Init: {1}, First inference: 3000, Warmup (avg): 3000, "
             "Inference (avg): {0}\n"
             "Memory footprint delta from the start of the tool (MB): init=1 overall=2.5\n",
             mean, init);
}

std::string Dressed(const std::string& log, const std::string& before, const std::string& after) {
  std::string dressed;
  for (const std::string_view line : Split(log, '\n'))
    dressed += Format("{}{}{}", before, line, after);
  return dressed;
}

LoggedRun Only(const std::string& log) {
  const std::vector<LoggedRun> runs = Unwrap(ParseBenchmarkLog(log));
  EXPECT_EQ(runs.size(), 1) << log;
  return runs.at(0);
}

TrialResult Weighed(const std::string& log, int64_t invocations = 1000) {
  TrialResult result{.workload = {invocations}, .logged = Unwrap(ParseBenchmarkLog(log))};
  WeighLoggedRuns(result);
  return result;
}

std::string Thrice(const std::string& setup, int mean, int init = 7000) {
  return Log(setup, mean, init) + Log(setup, mean + 2, init + 2) + Log(setup, mean + 1, init + 1);
}

TEST(BenchmarkLog, PrefixesLineEndsAndOtherTextChangeNothing) {
  const std::string plain = Log("Num threads: [4]\n" + kXnnpack);
  const std::string from_app = plain.substr(plain.find("Log parameter"));
  for (const std::string& log : {
           plain,
           "\xEF\xBB\xBF" + plain.substr(plain.find("Graph")),
           "$ ./benchmark_model --graph=a" + plain,
           Dressed(plain, "INFO: ", "\r\n"),
           Dressed(plain, "INFO: ", "\r\r\n"),
           Dressed(plain, "unfinishedINFO: ", "\n"),
           Dressed(plain, "", "\nError in cpuinfo: prctl(PR_SVE_GET_VL) failed\n"),
           Dressed(from_app, "05-31 10:31:13.022 21767 21767 I tflite  : ",
                   "\n05-31 10:31:13.022 9 9 I Other   : count=1 curr=5\n"),
           Dressed(from_app, "I/tflite  ( 1234): ", "\n"),
       }) {
    SCOPED_TRACE(log);
    const LoggedRun run = Only(log);
    EXPECT_EQ(run.status, Status::kPassed);
    EXPECT_EQ(run.graph, "/m/a b.tflite");
    EXPECT_EQ(ToText(run.backend), "cpu:threads=4");
    EXPECT_EQ(LoggedRun::Summary::Fields(run.latency),
              std::tuple(1e6, 50, 12e3, 80e3, 90e6, 85e3, 99e3, 1800e3));
    EXPECT_EQ(std::tie(run.init, run.first_inference, run.memory_delta_bytes),
              std::tuple(7e6, 3e6, 2'621'440));
    EXPECT_EQ(Unwrap(ParseBenchmarkLog(log + "\n" + log)).size(), 2);
  }
}

TEST(BenchmarkLog, ShortSummariesGiveOnlyWhatTheySay) {
  const auto latency = [](const std::string& summary) {
    return Only(Opening(kXnnpack) + "count=1 curr=5\n" + summary +
                "\nInference timings in us: Init: 1, First inference: 5, Warmup (avg): 5, "
                "Inference (avg): 1.0109e+06\n")
        .latency;
  };
  const auto none = std::nullopt;
  const double exact = 1'010'898e3;
  const LoggedRun::Summary one = latency("count=1 curr=1010898");
  EXPECT_EQ(LoggedRun::Summary::Fields(one),
            std::tuple(exact, 1, none, exact, exact, none, none, none));
  const LoggedRun::Summary same = latency("count=9 curr=1010898(all same)");
  EXPECT_EQ(LoggedRun::Summary::Fields(same),
            std::tuple(exact, 9, 0, exact, exact, none, none, none));
  const LoggedRun::Summary lost = latency("");
  EXPECT_EQ(LoggedRun::Summary::Fields(lost),
            std::tuple(1.0109e9, none, none, none, none, none, none, none));
}

TEST(BenchmarkLog, AFigureBelongsOnlyToTheDelegateThatRan) {
  const std::string declined =
      " delegate is explicitly applied, the model graph will not be executed by the delegate.\n";
  const std::string fp16 = "xnnpack_force_fp16: [1]\n";
  const std::string plugin =
      "External delegate path: [/l/p.so]\nExternal delegate options: [b:2;a:1]\n";
  const std::vector<std::tuple<std::string, const char*, Status>> cases = {
      {kWholeGpu, "gpu:precision=fp16", Status::kPassed},
      {"Allow lower precision in gpu : [0]\nGPU backend: [gl]\nNum threads: [2]\n" + kWholeGpu,
       "gpu:threads=2,precision=fp32,api=opengl", Status::kPassed},
      {"Use gpu: [1]\n" + kXnnpack, "gpu:precision=fp16", Status::kUnavailable},
      {"Unconsumed cmdline flags: --use_npu=true\n" + kXnnpack, "npu", Status::kUnavailable},
      {kGpu + "Though GPU" + declined + kXnnpack, "gpu:precision=fp16", Status::kNotDelegated},
      {kGpu + "Failed to apply GPU delegate.\n", "gpu:precision=fp16", Status::kRunFailed},
      {"Use NNAPI: [1]\nNNAPI accelerator name: [dsp]\nThough NNAPI" + declined,
       "nnapi:precision=fp32,device=dsp", Status::kNotDelegated},
      {plugin + kXnnpack, "external:name=p.so,path=/l/p.so,a=1,b=2", Status::kUnavailable},
      {plugin + "Replacing 3 node(s) with delegate (Mine) node, yielding 1 partitions.\n",
       "external:name=p.so,path=/l/p.so,a=1,b=2", Status::kPassed},
      {"Use xnnpack: [1]\n" + fp16, "cpu:threads=1,precision=fp16", Status::kPassed},
      {"Use xnnpack: [1]\nThough XNNPACK" + declined, "cpu:threads=1", Status::kPassed},
      {"Num threads: [-1]\nUse xnnpack: [0]\n" + kXnnpack, "cpu:threads=1", Status::kPassed},
      {"Use xnnpack: [0]\n", "cpu:threads=1", Status::kUntried},
      {"", "cpu:threads=1", Status::kUntried},
      {fp16 + kXnnpack, "cpu:threads=1,precision=fp16", Status::kUntried},
      {"Use NNAPI: [1]\n" + kWholeGpu, "gpu:precision=fp16", Status::kUntried},
      {"Applied Hexagon delegate.\n" + kXnnpack, "cpu:threads=1", Status::kUntried},
  };
  for (const auto& [setup, backend, status] : cases) {
    const LoggedRun run = Only(Log(setup));
    EXPECT_EQ(ToText(run.backend), backend) << setup;
    EXPECT_EQ(NameOf(run.status), NameOf(status)) << setup;
    EXPECT_EQ(run.latency.mean > 0, status == Status::kPassed) << setup;
  }
}

TEST(BenchmarkLog, PartitionsAreTheDelegatesOwn) {
  const auto counts = [](int pieces, const std::string& more) {
    const LoggedRun run = Only(Log(Format(
        "VERBOSE: Replacing 60 out of 66 node(s) with delegate (TfLiteXNNPackDelegate) node, "
        "yielding {} partitions for subgraph 0.\n{}",
        pieces, more)));
    return std::tuple(run.delegated, run.nodes, run.partitions);
  };
  EXPECT_EQ(counts(4, ""), std::tuple(60, 66, 2));
  EXPECT_EQ(counts(5, ""), std::tuple(60, 66, std::nullopt));
  EXPECT_EQ(counts(5,
                   "Explicitly applied XNNPACK delegate, and the model graph will be partially "
                   "executed by the delegate w/ 3 delegate kernels.\n"),
            std::tuple(60, 66, 3));
}

TEST(BenchmarkLog, AFailureOutranksTheFinalLine) {
  const std::string failed = "ERROR: Benchmarking failed.\n";
  const LoggedRun run = Only(Opening(kGpu) + "ERROR: no OpenCL\nERROR: more\n" + failed);
  EXPECT_EQ(run.status, Status::kInitFailed);
  EXPECT_THAT(run.reason, HasSubstr("no OpenCL"));
  EXPECT_EQ(Only(Log(kWholeGpu) + failed).status, Status::kRunFailed);
  EXPECT_EQ(Only(Log(kWholeGpu) + "Segmentation fault (core dumped)\n").status, Status::kCrashed);
}

TEST(BenchmarkLog, ALogCutAnywhereGivesTheRightMeanOrNone) {
  const std::string log = Log(kXnnpack, 1234);
  const size_t whole = log.find("\nMemory");
  for (size_t size = log.find('\n'); size <= log.size(); ++size) {
    const LoggedRun run = Only(log.substr(0, size));
    EXPECT_EQ(run.status, size < whole ? Status::kInterrupted : Status::kPassed) << size;
    EXPECT_EQ(run.latency.mean, size < whole ? 0 : 1234e3) << size;
  }
}

TEST(BenchmarkLog, TooManyRunsAreRefused) {
  std::string log;
  for (size_t i = 0; i <= kMaxLoggedRuns; ++i) log += "STARTING!\n";
  EXPECT_THAT(ParseBenchmarkLog(log), IsBadInput("more than 10000 runs"));
}

RC_GTEST_PROP(BenchmarkLog, DamageNeverBreaksAReport, (uint16_t place, const std::string& junk)) {
  std::string log = Log(kXnnpack) + Log(kWholeGpu, 100);
  log.replace(place % log.size(), junk.size() % 7, junk);
  const TrialResult result = Weighed(log);
  RC_ASSERT(result.decision.backend.value_or(Backend{}).can_be_baseline());
  RC_ASSERT(!Contains(TrialJson({&result, 1}), ": null"));
}

TEST(LoggedEvidence, TheProfilerGivesAProfileAndNoTiming) {
  const std::string profiled =
      Log("Enable op profiling: [1]\n" + kXnnpack, 5000) +
      "Profiling Info for Benchmark Initialization:\n====== Run Order ======\n"
      "\tAllocateTensors\t1\t1\t100%\t100%\t0\t1\tAllocateTensors/0\n"
      "Operator-wise Profiling Info for Regular Benchmark Runs:\n====== Run Order ======\n"
      "\t[node type]\t[first]\t[avg ms]\t[%]\t[cdf%]\t[mem KB]\t[times called]\t[Name]\n"
      "\t Copy (NC, X32)\t 9.0\t 0.250\t 20.0%\t 20.0%\t 0.000\t 1\tDelegate/Copy (NC, X32):4\n"
      "\t SOFTMAX\t 9.0\t 1.000\t 80.0%\t 100.0%\t 0.000\t 1\t[out]:7\n"
      "====== Top by Computation Time ======\n"
      "\t SOFTMAX\t 9.0\t 1.000\t 80.0%\t 80.0%\t 0.000\t 1\t[out]:7\n"
      "Timings (microseconds): count=50 curr=1(all same)\n";
  const TrialResult alone = Weighed(profiled);
  EXPECT_EQ(alone.evidence.at(0).status, Status::kUntried);
  EXPECT_FALSE(alone.decision.backend);

  const Evidence both = Weighed(profiled + Log(kXnnpack)).evidence.at(0);
  EXPECT_THAT(both.Latencies().sorted(), ElementsAre(1e6));
  const std::vector<OpTime> ops = both.profile.value_or(std::vector<OpTime>());
  ASSERT_EQ(ops.size(), 2);
  EXPECT_EQ(OpTime::Fields(ops[0]), std::tuple("Copy (NC, X32)", 4, true, 250e3));
  EXPECT_EQ(OpTime::Fields(ops[1]), std::tuple("SOFTMAX", 7, false, 1e6));
}

TEST(LoggedEvidence, AFasterAcceleratorIsNamedButNotChosen) {
  const TrialResult result = Weighed(Thrice(kXnnpack, 1000) + Thrice(kWholeGpu, 100));
  EXPECT_EQ(result.decision.backend, Unwrap(ParseBackend("cpu:threads=1")));
  EXPECT_THAT(result.decision.reason,
              HasSubstr("gpu:precision=fp16 was faster, and lacks only a check of its outputs"));
  EXPECT_THAT(Weighed(Thrice(kXnnpack, 100) + Thrice(kWholeGpu, 1000)).decision.reason,
              Not(HasSubstr("check")));
}

TEST(LoggedEvidence, OneFailureFailsABackendButACutRunIsLeftOut) {
  EXPECT_EQ(Weighed(Log(kWholeGpu) + Opening(kGpu) + "Aborted\n").evidence.at(0).status,
            Status::kCrashed);
  const Evidence evidence = Weighed(Opening(kGpu) + Log(kWholeGpu)).evidence.at(0);
  EXPECT_EQ(evidence.processes.size(), 1);
  EXPECT_THAT(evidence.notes, ElementsAre(HasSubstr("a process is left out")));
}

TEST(LoggedEvidence, ReportsHaveNoFigureThatTheToolDidNotPrint) {
  // A quick start and slow runs, which with samples would be an objection to the tail.
  const TrialResult result =
      Weighed(Thrice(kXnnpack, 1000, 90000) + Thrice("Num threads: [2]\n" + kXnnpack, 2000), 1);
  EXPECT_THAT(TrialText(result), AllOf(HasSubstr("an unknown device"), Not(HasSubstr("P90")),
                                       Not(HasSubstr("P99")), Not(HasSubstr("P95 is"))));
  const std::string json = TrialJson({&result, 1});
  EXPECT_THAT(json, AllOf(HasSubstr(R"("mean": 1001.0)"), HasSubstr(R"("p95": 1800.0)")));
  for (const char* absent : {"p90", "p99", "histogram", "peak", "\"runtime", "\"device", "\"hash"})
    EXPECT_THAT(json, Not(HasSubstr(absent)));
}

TEST(BenchmarkFlags, EachKeyHasItsFlag) {
  const auto flags = [](const char* text) {
    return Join(Unwrap(FlagsFor(Unwrap(ParseBackend(text)))), " ");
  };
  EXPECT_EQ(flags("cpu:threads=3,precision=fp16"),
            "--num_threads=3 --use_xnnpack=true --xnnpack_force_fp16=true");
  EXPECT_EQ(flags("gpu:precision=fp32,api=opencl"),
            "--num_threads=1 --use_gpu=true --gpu_precision_loss_allowed=false --gpu_backend=cl");
  EXPECT_EQ(
      flags("nnapi:precision=fp16,device=dsp"),
      "--num_threads=1 --use_nnapi=true --nnapi_allow_fp16=true --nnapi_accelerator_name=dsp");
  EXPECT_EQ(flags("external:path=/p.so,a=1,b=2"),
            "--num_threads=1 --use_xnnpack=false --external_delegate_path=/p.so "
            "--external_delegate_options=a:1;b:2");
}

TEST(BenchmarkFlags, WhatTheToolCannotDoIsRefused) {
  for (const char* backend :
       {"npu", "gpu:api=webgpu", "cpu:engine=litert", "external:path=p,a=b:c"}) {
    EXPECT_THAT(CheckBenchmarkToolCan({.call = {.backends = {Unwrap(ParseBackend(backend))}}}),
                IsBadInput("benchmark_model"));
  }
  EXPECT_THAT(CheckBenchmarkToolCan({.call = {.data = {.labels = "y.npy"}}}),
              IsBadInput("--labels"));
  EXPECT_THAT(CheckBenchmarkToolCan({.soak = SoakPlan()}), IsBadInput("soak"));
  EXPECT_TRUE(CheckBenchmarkToolCan({}));
}

}  // namespace
}  // namespace seatrial
