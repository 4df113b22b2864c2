#include "command_line.h"
#include "lab/benchmark_model/benchmark.h"
#include "report.h"

namespace seatrial {
namespace {

// Errors keep the prefix and the last line that scripts look for.
ExitStatus Failed(const std::string& cause, ExitStatus status) {
  Say("ERROR: " + cause);
  Say("ERROR: Benchmarking failed.");
  return status;
}

ExitStatus RunBenchmarkModel(std::span<const std::string> arguments) {
  const Result<benchmark_model::Ending> ending = benchmark_model::Run(arguments);
  if (!ending) {
    const bool bad_input = ending.error().code == ErrorCode::kBadInput;
    return Failed(ending.error().message,
                  bad_input ? ExitStatus::kBadInput : ExitStatus::kEnvironment);
  }
  if (*ending == benchmark_model::Ending::kDone) return ExitStatus::kDone;
  return Failed("Disallowed CPU fallback detected.", ExitStatus::kGateFailed);
}

}  // namespace

Command BenchmarkModelCommand() {
  return {.name = "benchmark_model",
          .help = "Time a model with the flags and the log of Google's tool of that name",
          .run_raw = RunBenchmarkModel};
}

}  // namespace seatrial
