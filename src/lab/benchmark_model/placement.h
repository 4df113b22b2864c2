#pragma once

#include "base/error.h"
#include "engine/engine.h"
#include "lab/benchmark_model/log.h"
#include "lab/benchmark_model/settings.h"

namespace seatrial::benchmark_model {

// Logs what runs the model. Fails if that is not what the flags asked for.
Result<> ReportPlacement(const Settings& settings, const Delegation& delegation, Log& log);

inline bool IsWhole(const Delegation& delegation) {
  return delegation.delegated == delegation.nodes;
}

}  // namespace seatrial::benchmark_model
