#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>

#include "base/cancel.h"
#include "engine/owned_thread_session.h"
#include "engine/runtimes.h"
#include "model/graph.h"
#include "trial/decision.h"
#include "trial/input_set.h"
#include "trial/launcher.h"

namespace seatrial {

struct TrialOptions {
  Workload workload;
  Deadlines deadlines{180 * kSecond, 10 * kSecond};
  // The fewest timed runs of a backend that stays in the race; unset lets slow ones do fewer.
  std::optional<int64_t> runs;
  bool profile = false;
  int reference_threads = 1;  // How many reference answers to work out at once.

  static auto Fields(auto& self) {
    return std::tie(self.workload, self.deadlines.startup, self.deadlines.invocation, self.runs,
                    self.profile);
  }
};

// Everything that a trial works with. The pointers are borrowed.
struct TrialSetup {
  std::shared_ptr<const ModelSource> model;
  ModelTraits traits;
  std::shared_ptr<const InputSet> inputs;  // Null for synthetic ones.
  std::shared_ptr<const Grader> grader;    // Null to measure no accuracy.

  Runtimes runtimes;
  std::string cache_folder;  // The trial's own; it makes and empties folders inside.
  Launcher* launcher = nullptr;
  const Cancellation* cancellation = nullptr;
  Nanos stop_at = kForever;  // By Now(). Past it the trial is as if cancelled.
  std::function<void(std::string_view)> progress = [](std::string_view) {};

  TrialOptions options;

  EngineKind engine() const { return DefaultEngine(runtimes, traits); }
};

}  // namespace seatrial
