#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "seatrial/model.h"
#include "selector/logbook.h"
#include "selector/pausable_job.h"
#include "selector/route.h"
#include "selector/strain.h"
#include "selector/worker.h"

namespace seatrial {

// What is behind a Model, whose contracts it keeps. Three threads meet here: the caller's, which
// alone touches the route; the probe's, which offers a new one; and the worker.
class Selector {
 public:
  static Result<std::unique_ptr<Selector>> Open(std::span<const ModelFile> variants,
                                                Nanos latency_budget, Options options,
                                                Platform platform = {});
  Selector(const Selector&) = delete;
  Selector& operator=(const Selector&) = delete;
  ~Selector();

  std::span<const Tensor> inputs() const { return inputs_; }
  std::span<const Tensor> outputs() const { return outputs_; }
  Result<> Run();
  Result<> Reset();
  Selection selection() const;

  PausableJob& probe() { return probe_; }
  void WaitForProbe();

  void ReportThermalStatus(ThermalStatus status);
  void ReportFrame(bool janky);
  std::optional<Nanos> SuggestedFrameInterval() const;

  void EnableTelemetry(bool enabled);
  void RecordStage(std::string_view stage, Nanos time);
  Recorder& recorder() { return logbook_->reporter().recorder(); }

 private:
  Selector(std::shared_ptr<const Settings> settings, Nanos latency_budget);

  const Subject& subject() const { return *logbook_->subject(); }

  Result<> Start(std::span<const ModelFile> variants);
  Result<Route> OpenBaseline(const Verdict& verdict, std::string reason);
  Result<Route> OpenChoice(const Verdict& verdict, Selection::Source source);
  void Install(Route route);
  void TakeOffer();
  Result<> MoveToStandby(Selection::Source source, std::string reason);
  Result<> FallBack();
  Result<> HeedPolicy();
  Result<> RunGuarded();

  void FollowPolicy();
  void RunProbe(const Cancellation& cancellation);
  void Offer(const Verdict& verdict, Selection::Source source);
  void OnFault(const Backend& backend, const Fault& fault);
  void OnStrain(const std::optional<std::string>& complaint);
  bool Tick();
  void Report();

  std::shared_ptr<const Settings> settings_;
  Nanos latency_budget_;
  std::deque<Logbook> variants_;
  Logbook* logbook_ = nullptr;  // Of the variant that is open.
  std::vector<TensorSpec> output_specs_;
  std::optional<HostBuffers> buffers_;
  std::vector<Tensor> inputs_;
  std::vector<Tensor> outputs_;

  // The caller's.
  std::shared_ptr<Route> route_;
  Nanos open_time_ = 0;

  std::atomic<int64_t> runs_ = 0;
  std::atomic<int64_t> accelerated_runs_ = 0;
  std::atomic<Nanos> typical_latency_ = 0;
  std::atomic<int> edition_probed_ = 0;  // Of the policy.
  std::atomic<bool> has_offer_ = false;
  std::atomic<bool> has_unreported_stage_ = false;

  mutable std::mutex mutex_;
  Selection selection_;
  std::shared_ptr<Guard> guard_;
  std::shared_ptr<Route> offer_;
  std::vector<Backend> demoted_;
  Strain strain_;

  // The probe's.
  Nanos probe_time_left_;

  // The worker's.
  int64_t runs_at_tick_ = 0;
  int64_t runs_recorded_ = 0;
  int ticks_to_report_ = 1;
  bool has_unreported_ = true;

  std::atomic<Nanos> last_upload_by_ = kForever;
  std::optional<Worker> courier_;  // Uploads, so that a slow network holds nothing else up.

  PausableJob probe_;
  std::optional<Worker> worker_;
};

}  // namespace seatrial
