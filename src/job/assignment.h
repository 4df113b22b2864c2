#pragma once

// One model's trial, as it runs where the model does: on this machine, or on a phone.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "job/cooling.h"
#include "job/model_call.h"
#include "job/soak_record.h"
#include "job/trial_result.h"
#include "trial/setup.h"

namespace seatrial {

struct Assignment {
  ModelCall call;
  TrialOptions options;
  std::optional<CoolingPlan> cooling;  // Nothing to start at once.
  std::optional<SoakPlan> soak;
  std::vector<Evidence> evidence;  // From an attempt that was cut short, to go on from.

  static auto Fields(auto& self) {
    return std::tie(self.call, self.options, self.cooling, self.soak, self.evidence);
  }
};

struct Site {
  std::string runner;
  Runtimes runtimes;
  const System* system = &LocalSystem();
  const Cancellation* cancellation = nullptr;
  std::function<void(std::string_view)> progress;
  // After each runner process of the trial.
  std::function<void(const std::vector<Evidence>&)> on_step = [](const auto&) {};
};

TrialResult::Model DescribeModel(const PreparedModel& model);

// `model` is one of the assignment's, prepared.
Result<TrialResult> CarryOut(const Assignment& assignment, const PreparedModel& model,
                             const Site& site);

}  // namespace seatrial
