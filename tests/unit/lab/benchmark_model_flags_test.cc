#include "base/text.h"
#include "lab/benchmark_model/flag_table.h"
#include "lab/benchmark_model/settings.h"
#include "support/testing.h"

namespace seatrial::benchmark_model {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Result<Settings> Read(std::string_view line) {
  std::vector<std::string> arguments = {"--graph=m.tflite"};
  for (const std::string_view word : Split(line, ' ')) arguments.emplace_back(word);
  return Flags::Parse(arguments).and_then(SettingsFrom);
}

SessionOptions SessionOf(std::string_view line) { return Unwrap(Read(line)).session; }

TEST(BenchmarkFlags, EveryFlagIsAcceptedAtItsDefault) {
  for (const FlagSpec& flag : AllFlags()) {
    if (flag.name == "graph") continue;
    const Settings settings = Unwrap(Read(Format("--{}={}", flag.name, flag.preset)));
    EXPECT_EQ(settings.session.executor, Executor::kXnnpack) << flag.name;
    EXPECT_THAT(settings.warnings, ElementsAre()) << flag.name;
  }
}

TEST(BenchmarkFlags, OneThatIsNotHonouredIsRefusedAtAnotherValue) {
  for (const FlagSpec& flag : AllFlags()) {
    if (flag.honoured()) continue;
    const std::string argument = Format("--{}={}", flag.name, flag.preset == "1" ? 0 : 1);
    EXPECT_THAT(Read(argument), IsBadInput(argument + ": seatrial cannot honour"));
  }
}

TEST(BenchmarkFlags, AnErrorNamesTheLastFlagOfTheLine) {
  for (const std::string_view line : {
           "--num_run=5",
           "model.tflite",
           "-num_runs=5",
           "--",
           "--use_gpu",
           "--use_gpu=yes",
           "--num_runs=",
           "--num_runs=5x",
           "--num_runs=2.5",
           "--num_runs=-1",
           "--warmup_runs=4294967296",
           "--num_runs=5 --num_runs=6",
           "--min_secs=nan",
           "--max_secs=-1",
           "--num_threads=-2",
           "--num_threads=257",
           "--gpu_backend=metal",
           "--use_gpu=true --use_nnapi=true",
           "--external_delegate_path=d.so --use_xnnpack=true",
           "--external_delegate_options=key=value",
           "--use_xnnpack=false --xnnpack_force_fp16=true",
           "--use_gpu=true --xnnpack_weight_cache_file_path=c",
           "--xnnpack_force_fp16=true --xnnpack_weight_cache_file_path=c",
           "--xnnpack_weight_cache_file_path=a\"b",
           "--op_profiling_output_mode=json",
           "--enable_op_profiling=1 --op_profiling_output_mode=proto",
           "--enable_op_profiling=1 --op_profiling_output_file=/",
           ("--enable_op_profiling=1 --op_profiling_output_file=a "
            "--profiling_output_csv_file=b"),
           "--output_filepath=/no/such/folder/out",
           "--input_layer=a,b --input_layer_shape=1,2",
           "--input_layer=a --input_layer_shape=-1,2",
           ("--input_layer=a --input_layer_shape=1 "
            "--input_layer_value_range=a,2,1"),
           ("--input_layer=a --input_layer_shape=1 "
            "--input_layer_value_range=a,0,0.5"),
           ("--input_layer=a --input_layer_shape=1 "
            "--input_layer_value_range=b,0,1"),
           "--input_layer=a --input_layer_shape=1 --input_layer_value_files=a",
           ("--input_layer=a:0 --input_layer_shape=1 "
            "--input_layer_value_files=a:0:file"),
       }) {
    const std::string_view last = Split(line, ' ').back();
    EXPECT_THAT(Read(line), IsBadInput(std::string(last.substr(0, last.find('='))))) << line;
  }
}

TEST(BenchmarkFlags, DefaultsAreGoogles) {
  const Settings settings = Unwrap(Read("--verbose=0"));
  const auto limits = [](const Phase& phase) {
    return std::tuple(phase.min_runs, phase.min_seconds, phase.max_seconds);
  };
  EXPECT_EQ(limits(settings.warm_up), std::tuple(1, 0.5, 150));
  EXPECT_EQ(limits(settings.measured), std::tuple(50, 1, 150));
  EXPECT_EQ(settings.session.threads, 1);
}

TEST(BenchmarkFlags, ReachTheSessionAndThePhases) {
  EXPECT_EQ(SessionOf("--num_threads=4").threads, 4);
  EXPECT_TRUE(SessionOf("--xnnpack_force_fp16=true").half_precision);
  EXPECT_TRUE(SessionOf("--use_gpu=true").half_precision);
  EXPECT_FALSE(SessionOf("--use_gpu=true --gpu_precision_loss_allowed=false").half_precision);
  EXPECT_EQ(SessionOf("--use_gpu=true --gpu_backend=gl").gpu_api, GpuApi::kOpenGl);
  EXPECT_EQ(SessionOf("--external_delegate_path=d --external_delegate_options=a:1;b:c:d;").plugin,
            (Plugin{"d", {{"a", "1"}, {"b", "c:d"}}}));
  const Settings paced = Unwrap(Read("--run_delay=0.25 --run_frequency=30"));
  EXPECT_EQ(paced.measured.delay_seconds, 0.25);
  EXPECT_EQ(paced.warm_up.frequency, 30);
}

TEST(BenchmarkFlags, OneThatDoesNothingAloneGetsAWarning) {
  EXPECT_THAT(Unwrap(Read("--use_gpu=false --gpu_backend=cl")).warnings,
              ElementsAre(HasSubstr("--gpu_backend has no effect without --use_gpu")));
}

TEST(BenchmarkFlags, ALayersNameMayHoldAColon) {
  const std::vector layers = Unwrap(Read("--input_layer=x:0,y --input_layer_shape=1,2:3 "
                                         "--input_layer_value_range=y,1,2:x:0,-4,5 "
                                         "--input_layer_value_files=x::0:c::/in.bin"))
                                 .layers;
  ASSERT_EQ(layers.size(), 2);
  EXPECT_EQ(layers[0].shape, (Shape{1, 2}));
  EXPECT_EQ(layers[0].range.value_or(ValueRange{}).low, -4);
  EXPECT_EQ(layers[0].file, "c:/in.bin");
  EXPECT_EQ(layers[1].range.value_or(ValueRange{}).high, 2);
}

TEST(BenchmarkInputs, NoiseSpansGooglesRangeForTheType) {
  for (const auto& [type, low, high] :
       {std::tuple(ElementType::kFloat32, -0.5, 0.5), std::tuple(ElementType::kUint8, 0.0, 254.0),
        std::tuple(ElementType::kInt8, -127.0, 127.0), std::tuple(ElementType::kInt64, 0.0, 99.0),
        std::tuple(ElementType::kBool, 0.0, 1.0)}) {
    const TensorSpec spec{"x", type, {5000}};
    Bytes bytes(spec.bytes());
    Unwrap(FillInput(spec, {}, bytes));
    const auto [least, most] = std::ranges::minmax(ToReals(spec, bytes));
    EXPECT_NEAR(least, low, 0.01) << NameOf(type);
    EXPECT_NEAR(most, high, 0.01) << NameOf(type);
  }
}

}  // namespace
}  // namespace seatrial::benchmark_model
