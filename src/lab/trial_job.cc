#include "lab/trial_job.h"

#include "base/folder.h"
#include "base/text.h"
#include "lab/gzip_size.h"
#include "lab/installation.h"

namespace seatrial {

Result<> RunTrialJob(const TrialJob& job, const Cancellation* cancellation,
                     const std::function<void(std::string_view)>& progress,
                     std::vector<TrialResult>& results) {
  const ModelCall& call = job.assignment.call;
  SEATRIAL_ASSIGN(const auto models, PrepareModels(call));
  SEATRIAL_ASSIGN(const Installation installed, FindInstallation(call.runtime_folders));
  SEATRIAL_ASSIGN(const Runtimes runtimes, FindRuntimes(installed.runtime_folders));
  for (const PreparedModel& model : models) {
    if (const Result<> fits = CheckEngineFor(runtimes, model.traits); !fits)
      return Within(model.path, fits.error());
  }

  for (const PreparedModel& model : models) {
    const Site site{.runner = installed.runner,
                    .runtimes = runtimes,
                    .cancellation = cancellation,
                    .progress = [&](std::string_view step) {
                      progress(Format("{}: {}", FileName(model.path), step));
                    }};
    Result<TrialResult> result = CarryOut(job.assignment, model, site);
    if (!result && result.error().code == ErrorCode::kBadInput)
      return Within(model.path, result.error());
    if (!result) return Failure(result.error());
    if (job.measure_gzip) {
      SEATRIAL_ASSIGN(result->model.gzip_bytes, GzipSize(model.source->file.bytes(), cancellation));
    }
    results.push_back(std::move(*result));
  }
  return {};
}

}  // namespace seatrial
