#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "policy/policy.h"
#include "stats/estimate.h"

namespace seatrial {

enum class Change : uint8_t { kBuild, kDriver, kModel, kRuntime };
// "build", "driver", "model", "runtime".
std::string_view NameOf(Change change);

// Two times, and then the mishaps in their order.
enum class Measure : uint8_t {
  kLatency,
  kColdStart,
  kInitFailures,
  kRunFailures,
  kWrongOutputs,
  kCrashes,
  kHangs,
  kLeaks,
};
// "latency", "cold_start", "init_failures".
std::string_view NameOf(Measure measure);
inline bool IsTime(Measure measure) { return measure <= Measure::kColdStart; }

// For a time, 0.15 is 15% slower. For a mishap, 0.19 is 19 points more of the installs.
struct Shift {
  double size = 0;
  Interval interval;
  size_t installs = 0;  // That were seen both before and after.
};

// Something that got worse after a change. Its texts come from devices.
struct Finding {
  std::string model;
  std::string backend;
  std::string soc;
  std::vector<std::string> devices;
  Change change = Change::kBuild;
  std::vector<std::string> from;  // Fingerprints, driver versions, model hashes or runtimes.
  std::vector<std::string> to;
  Measure measure = Measure::kLatency;
  // The median install's microseconds, or the share of installs.
  double before = 0;
  double after = 0;
  Shift shift;
  double p_value = 1;
  std::optional<Shift> cpu;      // The same change's effect on the CPU, where enough installs tell.
  size_t installs_affected = 0;  // All that were seen with this backend after the change.
  std::string note;              // What could not be told, or why it is only a notice.
  std::optional<Rule> rule;      // A notice has none.
  bool simulated = false;
};

// "gpu:precision=fp16 on SM8550 is 15% slower after an OS update".
std::string Headline(const Finding& finding);
// "+15% (+12% to +18%)", or "+19 points (+11 to +27)".
std::string FormatShift(Measure measure, const Shift& shift);
// "3.10 ms to 3.57 ms", or "1% to 20% of installs".
std::string FormatLevels(const Finding& finding);

struct Findings {
  std::vector<Finding> findings;  // The most installs affected first.
  // Worse too, but no rule is called for: the CPU slowed as much, it is the CPU itself, or the
  // published policy denies it already.
  std::vector<Finding> notices;
  size_t installs = 0;
  size_t comparisons = 0;
  size_t too_few = 0;      // Changes that too few installs went through for any slowdown to show.
  bool simulated = false;  // Whether any of the data is.
};

// Each once, though several findings may call for it.
std::vector<Rule> DraftedRules(const Findings& findings);

}  // namespace seatrial
