#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "selector/drift.h"
#include "selector/standby.h"
#include "selector/worker.h"
#include "trial/evidence.h"
#include "verdict/crash_mark.h"

namespace seatrial {

struct Fault {
  Status status = Status::kRunFailed;
  std::string reason;
  bool proven = true;  // As in a Setback.
};

// Runs any backend but the baseline, and condemns it at its first fault. Start, Bind, Run and Reset
// are for one thread at a time; the rest is thread-safe.
class Guard : public std::enable_shared_from_this<Guard> {
 public:
  struct Plan {
    std::shared_ptr<const Subject> subject;
    Backend backend;
    Backend baseline;
    Deadlines deadlines;
    Worker* worker = nullptr;                    // Outlives the guard's use.
    std::function<void(const Fault&)> on_fault;  // Called once at most, on any thread.
    // On the worker, with the baseline's time in each comparison.
    std::function<void(Nanos)> on_control;
  };

  explicit Guard(Plan plan) : plan_(std::move(plan)), standby_(plan_.subject, plan_.baseline) {}
  ~Guard();

  // An error that has not condemned the backend means that it is not safe to use, for want of a
  // crash mark or a standby.
  Result<> Start();
  const std::vector<TensorSpec>& outputs() const { return session_->outputs(); }
  Result<> Bind(HostBuffers& buffers);
  // Pays for the first run, in which shaders may compile, on inputs of zeros.
  Result<> WarmUp();

  // False once the backend is condemned; the outputs then mean nothing.
  bool Run();
  bool Reset();

  // Call on the worker after the last run: judges what is still recorded, and tears the backend
  // down.
  void Retire();

  void Condemn(const Fault& fault);
  // What it was condemned for; empty if it has not been.
  std::string charge() const;

  // See CrashMark::Settle.
  bool Settle() { return mark_->Settle(); }
  Standby& standby() { return standby_; }
  const Backend& backend() const { return plan_.backend; }

 private:
  template <typename Call>
  Result<> Marked(Call call);
  bool stateful() const { return plan_.subject->traits().stateful; }
  void TearDown();
  void Blame(const Error& error, Status otherwise);
  bool HasExcusableOutputs();
  void CheckForDrift(const std::vector<RecordedCall>& calls);

  Plan plan_;
  Standby standby_;
  std::unique_ptr<CrashMark> mark_;
  std::unique_ptr<Session> session_;
  HostBuffers* buffers_ = nullptr;

  int64_t runs_ = 0;
  std::optional<std::vector<bool>> usual_mask_;
  std::vector<RecordedCall> recorded_;
  std::atomic<int64_t> next_recording_ = 0;
  std::optional<std::string> suspicion_;  // The worker's: the latest check's finding.

  std::atomic<bool> condemned_ = false;
  mutable std::mutex mutex_;
  std::string charge_;
};

}  // namespace seatrial
