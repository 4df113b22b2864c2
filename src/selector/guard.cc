#include "selector/guard.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <thread>

#include "base/text.h"

namespace seatrial {
namespace {

constexpr size_t kRecordedCalls = 4;
constexpr int64_t kNever = std::numeric_limits<int64_t>::max();
constexpr auto kLinger = std::chrono::milliseconds(20);

// Where the outputs hold infinities, if those look like a mask: beside finite values, and no NaN.
std::optional<std::vector<bool>> MaskOf(std::span<const TensorSpec> specs, const Tensors& outputs) {
  std::vector<bool> mask;
  for (size_t o = 0; o < specs.size(); ++o) {
    bool any_finite = outputs[o].empty();
    for (const double value : ToReals(specs[o], outputs[o])) {
      if (std::isnan(value)) return std::nullopt;
      mask.push_back(std::isinf(value));
      any_finite |= !mask.back();
    }
    if (!any_finite) return std::nullopt;
  }
  return mask;
}

}  // namespace

template <typename Call>
Result<> Guard::Marked(Call call) {
  mark_->Enter();
  Result<> result = call();
  mark_->Leave();
  return result;
}

void Guard::Retire() {
  // A launch may be too short for two findings, or even for one whole recording.
  if (!recorded_.empty()) CheckForDrift(std::exchange(recorded_, {}));
  if (suspicion_) Condemn({Status::kWrongOutput, *suspicion_, /*proven=*/false});
  TearDown();
}

void Guard::TearDown() {
  if (!session_) return;
  mark_->Enter();
  const Nanos start = Now();
  session_.reset();
  if (Now() - start >= plan_.deadlines.invocation)
    Condemn({Status::kTimedOut, "it hung in teardown"});
  std::this_thread::sleep_for(kLinger);  // Drivers also crash just after it.
  mark_->Leave();
}

Guard::~Guard() {
  if (session_) mark_->Enter();
  session_.reset();
}

Result<> Guard::Start() {
  const Subject& subject = *plan_.subject;
  SEATRIAL_ASSIGN(mark_, CrashMark::Make(subject.slot(), ToText(plan_.backend)));
  // LiteRT compiles under one lock, which an accelerator that hangs in its start never releases.
  SEATRIAL_TRY(standby_.Load());
  const bool compares = subject.settings().options.guard.drift_interval > 0 && !stateful();
  next_recording_ = compares ? 0 : kNever;
  Result<> opened = Marked([&]() -> Result<> {
    SEATRIAL_ASSIGN(session_, subject.OpenSession(plan_.backend, /*cached=*/true, plan_.deadlines));
    return {};
  });
  if (opened && session_->delegation().delegated == 0) {
    Condemn({Status::kNotDelegated, "it took no node"});
    return Fail(ErrorCode::kFailed, "it took no node");
  }
  if (!opened) Blame(opened.error(), Status::kInitFailed);
  if (opened && !subject.settings().options.guard.keep_cpu_loaded) standby_.Unload();
  return opened;
}

Result<> Guard::Bind(HostBuffers& buffers) {
  buffers_ = &buffers;
  Result<> bound = session_->Bind(buffers);
  if (!bound) Blame(bound.error(), Status::kInitFailed);
  return bound;
}

Result<> Guard::WarmUp() {
  Result<> ran = Marked([&] { return session_->Run(); });
  // Zeros may be bad input, so only a hang counts.
  if (ran || ran.error().code != ErrorCode::kTimedOut) return {};
  Blame(ran.error(), Status::kTimedOut);
  return ran;
}

bool Guard::Run() {
  if (condemned_) return false;
  const bool records = runs_++ >= next_recording_;
  // The CPU's answers start from cleared outputs, so those that are compared with them must too.
  if (records && !Reset()) return false;
  if (const Result<> ran = Marked([&] { return session_->Run(); }); !ran) {
    Blame(ran.error(), Status::kRunFailed);
    return false;
  }
  if (!HasExcusableOutputs()) {
    Condemn({Status::kWrongOutput, "it gave NaN or infinity where the CPU does not",
             /*proven=*/!stateful()});
    return false;
  }
  if (records) recorded_.push_back({CopyOut(buffers_->inputs()), CopyOut(buffers_->outputs())});
  if (recorded_.size() == kRecordedCalls) {
    next_recording_ = kNever;  // Until these are judged.
    plan_.worker->Post(
        [self = shared_from_this(), calls = std::exchange(recorded_, {}), runs = runs_] {
          self->CheckForDrift(calls);
          const int64_t interval = self->plan_.subject->settings().options.guard.drift_interval;
          self->next_recording_ = self->suspicion_ ? 0 : runs + std::min(interval, kNever - runs);
        });
  }
  return true;
}

bool Guard::Reset() {
  if (condemned_) return false;
  const Result<> reset = Marked([&] { return session_->Reset(); });
  if (!reset) Blame(reset.error(), Status::kRunFailed);
  return reset.has_value();
}

bool Guard::HasExcusableOutputs() {
  if (std::ranges::equal(outputs(), buffers_->outputs(), AllFinite)) return true;
  // A model that always has the same infinities is not run twice every time.
  if (usual_mask_ && usual_mask_ == MaskOf(outputs(), CopyOut(buffers_->outputs()))) return true;
  const Result<Tensors> answer = standby_.Answer(CopyOut(buffers_->inputs()));
  if (!answer) return true;
  if (std::ranges::equal(outputs(), *answer, AllFinite)) return false;
  usual_mask_ = MaskOf(outputs(), *answer);
  if (!stateful()) CopyTensors(*answer, buffers_->outputs());
  return true;
}

// One odd input may put a sound backend past the tolerance, so it takes two findings in a row.
void Guard::CheckForDrift(const std::vector<RecordedCall>& calls) {
  if (condemned_) return;
  const Subject& subject = *plan_.subject;
  const KeyRequest request{subject.model()->signature.inputs, outputs(), nullptr,
                           subject.traits().rounds_coarsely, subject.traits().has_random_ops};
  Nanos quickest = kForever;  // The others may have paid to load it, or to warm it.
  const Result<std::string> drift =
      FindDrift(calls, request, plan_.backend.may_use_fp16(), [&](const Tensors& inputs) {
        const Nanos start = Now();
        Result<Tensors> answer = standby_.Answer(inputs);
        quickest = std::min(quickest, Now() - start);
        return answer;
      });
  if (drift) plan_.on_control(quickest);
  if (!drift || drift->empty()) {
    suspicion_.reset();
    if (!subject.settings().options.guard.keep_cpu_loaded) standby_.Unload();
  } else if (std::exchange(suspicion_, "compared with the CPU, " + *drift)) {
    Condemn({Status::kWrongOutput, *suspicion_});
  }
}

void Guard::Blame(const Error& error, Status otherwise) {
  Status status = otherwise;
  if (error.code == ErrorCode::kTimedOut) status = Status::kTimedOut;
  if (error.code == ErrorCode::kUnavailable) status = Status::kUnavailable;
  bool proven = error.code != ErrorCode::kCancelled;  // That is another model's hang.
  if (status == Status::kRunFailed) {
    // An error that the CPU gives too is the input's fault, and no reason to shun the backend
    // later. The CPU lacks a stateful model's state, so it cannot say.
    proven = !stateful() && standby_.Answer(CopyOut(buffers_->inputs()));
  }
  Condemn({status, error.message, proven});
}

void Guard::Condemn(const Fault& fault) {
  {
    const std::lock_guard lock(mutex_);
    if (condemned_) return;
    charge_ = fault.reason;
    condemned_ = true;
  }
  plan_.on_fault(fault);
}

std::string Guard::charge() const {
  const std::lock_guard lock(mutex_);
  return charge_;
}

}  // namespace seatrial
