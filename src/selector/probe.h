#pragma once

#include <functional>

#include "base/cancel.h"
#include "selector/subject.h"
#include "trial/evidence.h"
#include "verdict/verdict.h"

namespace seatrial {

// One launch's share of probing.
struct ProbeShift {
  const Cancellation* cancellation = nullptr;
  Nanos* time_left = nullptr;  // Runs down only while this process holds the probe's lock.
  int64_t invocations = 0;
  // After each runner process, with all that is known of its backend.
  std::function<void(const Evidence&)> on_step = [](const Evidence&) {};
  // Before each runner process. It may request the cancellation.
  std::function<void()> before_step = [] {};
};

struct ProbeOutcome {
  Verdict verdict;
  bool measured = false;  // Whether any backend was tried, rather than all being known.
};

// Brings the subject's verdict up to date: it tries what is untried or due for another chance,
// decides, and fills the caches. Every step is stored before the next begins. kCancelled if it was
// cancelled or ran out of time; other errors mean that the state folder cannot be written.
Result<ProbeOutcome> Probe(const Subject& subject, const ProbeShift& shift);

}  // namespace seatrial
