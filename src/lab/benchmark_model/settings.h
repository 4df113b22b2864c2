#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "engine/engine.h"
#include "lab/benchmark_model/flags.h"
#include "lab/benchmark_model/input_layers.h"
#include "lab/benchmark_model/phase.h"

namespace seatrial::benchmark_model {

enum class ProfileFormat : uint8_t { kNone, kTables, kCsv, kProto };

// What the flags ask for, as far as that is known without the model.
struct Settings {
  std::string graph;
  std::string signature;
  bool list_signatures = false;
  std::vector<InputLayer> layers;

  SessionOptions session;     // All but the engine.
  std::string executor_flag;  // The one that chose the executor; empty for the default.
  bool require_full_delegation = false;

  Phase warm_up;
  Phase measured;

  ProfileFormat profile = ProfileFormat::kNone;
  std::string profile_file;  // Empty for the log.
  std::string outputs_file;
  bool report_peak_memory = false;

  std::vector<std::string> warnings;
};

// Also refuses a file that could not be written, before any time is spent.
Result<Settings> SettingsFrom(const Flags& flags);

}  // namespace seatrial::benchmark_model
