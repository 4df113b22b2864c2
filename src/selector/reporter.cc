#include "selector/reporter.h"

#include "device/identity.h"

namespace seatrial {
namespace {

// Empty for what is no failure of the backend.
std::string_view EventFor(Status status) {
  switch (status) {
    case Status::kInitFailed:
    case Status::kNotDelegated:
    case Status::kRunFailed:
    case Status::kWrongOutput:
      return NameOf(status);
    case Status::kLeaks:
      return "leak";
    case Status::kCrashed:
      return "crash";
    case Status::kTimedOut:
      return "hang";
    default:
      return {};
  }
}

}  // namespace

Reporter::Reporter(std::shared_ptr<const Subject> subject, int variant)
    : subject_(std::move(subject)), variant_(variant) {
  if (subject_->settings().options.telemetry.enabled) recorder_.Enable(true);
}

void Reporter::CountFailure(const Backend& backend, Status status) {
  if (const std::string_view event = EventFor(status); !event.empty())
    recorder_.Count(PublicText(backend), event);
}

void Reporter::RecordProbeStep(const Evidence& evidence) {
  const std::string backend = PublicText(evidence.backend);
  const bool failed = !EventFor(evidence.status).empty();
  if (evidence.passed() ? evidence.processes.size() == 1 : failed && evidence.processes.empty()) {
    recorder_.Count(backend, "probed");
  }
  CountFailure(evidence.backend, evidence.status);
  if (!evidence.passed()) return;
  const ProcessSample& sample = evidence.processes.back();
  recorder_.Record(backend, sample.warm ? "probe_warm_start" : "probe_cold_start", sample.start);
  if (sample.latencies.empty()) return;
  // One value a process keeps the batch small, and weighs each process alike.
  recorder_.Record(backend, "probe_inference",
                   static_cast<Nanos>(Median({sample.latencies.begin(), sample.latencies.end()})));
}

Spool Reporter::OpenSpool() const {
  const Settings& settings = subject_->settings();
  const DeviceIdentity device = ReadIdentity(*settings.platform.system);
  return {settings.options.state_folder + "/telemetry",
          {device.soc, device.manufacturer, device.model, device.api_level.value_or(0),
           device.build_fingerprint, settings.options.driver_version, SEATRIAL_VERSION,
           settings.policy->version()}};
}

void Reporter::Spill() {
  const Settings& settings = subject_->settings();
  if (!recorder_.enabled() || settings.options.state_folder.empty()) return;
  for (TelemetryRow& row : recorder_.Take()) {
    row.model = subject_->slot().key().model;
    row.name = settings.options.telemetry.model_name;
    row.runtime = subject_->RuntimeName();
    row.variant = variant_;
    MergeRow(unwritten_, row);
  }
  if (unwritten_.empty()) return;
  const Result<> added = OpenSpool().Add(unwritten_, settings.platform.wall_seconds());
  if (added || added.error().code == ErrorCode::kBadInput) unwritten_.clear();
}

void Reporter::Deliver(const std::function<bool()>& may_begin) const {
  const Settings& settings = subject_->settings();
  const TelemetryOptions& options = settings.options.telemetry;
  if (!recorder_.enabled() || !options.send || settings.options.state_folder.empty()) return;
  OpenSpool().Deliver(
      [&](std::string_view batch) {
        return recorder_.enabled() && may_begin() && options.send(batch);
      },
      options.batch_interval.count(), settings.platform.wall_seconds());
}

void Reporter::Forget() {
  unwritten_.clear();
  if (!subject_->settings().options.state_folder.empty()) OpenSpool().Clear();
}

}  // namespace seatrial
