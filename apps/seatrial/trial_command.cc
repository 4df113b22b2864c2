#include <memory>

#include "phones/trials_report.h"
#include "trial_flags.h"

namespace seatrial {
namespace {

Result<ExitStatus> RunTrial(TrialArguments arguments, const Cancellation& cancellation) {
  SEATRIAL_TRY(arguments.report.CheckWritable());
  arguments.job.measure_gzip = !arguments.report.json_path.empty();
  Trials trials;
  const Result<> finished = RunTrials(arguments.job, arguments.phones, &cancellation, Say, trials);
  if (!trials.results.empty())
    SEATRIAL_TRY(arguments.report.Write(TrialsText(trials), [&] { return TrialsJson(trials); }));
  SEATRIAL_TRY(finished);
  return Conclude(trials, arguments.report);
}

}  // namespace

Command TrialCommand() {
  const auto arguments = std::make_shared<TrialArguments>();
  TrialOptions& options = arguments->job.assignment.options;
  std::vector<Flag> flags = {
      {"--runs", "N", Into(options.runs, CountUpTo(1'000'000)),
       "The fewest timed runs of a contender; 1000 or more give a firm P99"},
      {"--profile", "", Switch(options.profile), "Add the time of each op, from a separate pass"},
      {"--benchmark-model", "PATH", Into(arguments->phones.benchmark_tool),
       "On phones, drive this build of Google's benchmark_model; it checks no outputs"},
  };
  return {"trial", "Measure, check and choose a model's backend",
          TrialFlags(*arguments, std::move(flags)), [arguments](const Cancellation& cancellation) {
            return RunTrial(*arguments, cancellation);
          }};
}

}  // namespace seatrial
