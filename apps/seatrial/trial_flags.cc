#include "trial_flags.h"

#include <algorithm>

#include "base/text.h"
#include "model_flags.h"
#include "phones/trials_report.h"

namespace seatrial {

std::vector<Flag> TrialFlags(TrialArguments& arguments, std::vector<Flag> own) {
  TrialOptions& options = arguments.job.assignment.options;
  own.insert(
      own.end(),
      {{"--device", "SERIAL", Into(arguments.phones.serials),
        "A phone to run on, as `seatrial devices` lists it, or all; repeatable [this machine]"},
       {"--lab", "FILE", Into(arguments.phones.lab_file), "The lab file [seatrial-lab.yaml]"},
       {"--invocations", "N", Into(options.workload.invocations, CountUpTo(1'000'000'000'000)),
        "Runs in one launch of the app, against which start-up is weighed [1000]"},
       {"--max-accuracy-drop", "SHARE", Into(options.workload.max_accuracy_drop, ParseShare),
        "The most that another backend than the baseline may lose against the reference [1%]"},
       {"--startup-timeout", "SECONDS", Into(options.deadlines.startup, ParseSeconds),
        "The deadline for a backend's first result [180]"},
       {"--run-timeout", "SECONDS", Into(options.deadlines.invocation, ParseSeconds),
        "The deadline for each later run [10]"}});
  return ModelFlags(arguments.job.assignment.call, arguments.report, std::move(own));
}

Result<ExitStatus> Conclude(const Trials& trials, const Report& report) {
  if (trials.results.empty() && report.json_path != "-")
    SEATRIAL_TRY(report.Write("", [&] { return TrialsJson(trials); }));
  std::vector<std::string> causes;
  for (const PhoneFailure& failure : trials.failures)
    causes.push_back(Format("{}: {}", failure.phone.serial, failure.reason));
  if (!causes.empty()) return Fail(ErrorCode::kUnavailable, "{}", Join(causes, "; "));
  const auto decided = [](const TrialResult& result) {
    return result.decision.backend.has_value();
  };
  return std::ranges::all_of(trials.results, decided) ? ExitStatus::kDone : ExitStatus::kGateFailed;
}

}  // namespace seatrial
