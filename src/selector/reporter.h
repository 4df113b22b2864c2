#pragma once

#include <memory>
#include <vector>

#include "selector/subject.h"
#include "telemetry/recorder.h"
#include "telemetry/spool.h"
#include "trial/evidence.h"

namespace seatrial {

// One model's telemetry, from the selector's events to the app's `send`.
class Reporter {
 public:
  Reporter(std::shared_ptr<const Subject> subject, int variant);

  // These four are thread-safe.
  Recorder& recorder() { return recorder_; }
  void CountFailure(const Backend& backend, Status status);
  void RecordProbeStep(const Evidence& evidence);
  // Blocks on the network, and begins an upload only while `may_begin` says so.
  void Deliver(const std::function<bool()>& may_begin) const;

  // These are for one thread at a time, and may block on the disk.
  void Spill();
  void Forget();

 private:
  Spool OpenSpool() const;

  std::shared_ptr<const Subject> subject_;
  int variant_;
  Recorder recorder_;
  std::vector<TelemetryRow> unwritten_;  // Kept for when the disk has room again.
};

}  // namespace seatrial
