#include "fleet/finder/finding.h"

#include <array>
#include <cmath>
#include <set>

#include "base/text.h"

namespace seatrial {
namespace {

std::string Percent(double share) {
  return Format("{:.{}f}%", 100 * share, share < 0.0095 && share > 0 ? 1 : 0);
}

std::string Symptom(const Finding& finding) {
  constexpr std::array kMishaps = {"fails to start", "fails to run", "gives wrong outputs",
                                   "crashes",        "hangs",        "leaks memory"};
  if (!IsTime(finding.measure)) {
    return Format("{} on {} of installs", kMishaps[static_cast<size_t>(finding.measure) - 2],
                  Percent(finding.after));
  }
  const char* verb = finding.measure == Measure::kLatency ? "runs" : "starts";
  if (finding.shift.size >= 1)
    return Format("{} {:.1f} times slower", verb, 1 + finding.shift.size);
  return Format("{} {} slower", verb, Percent(finding.shift.size));
}

}  // namespace

std::string_view NameOf(Change change) {
  constexpr std::array kNames = {"build", "driver", "model", "runtime"};
  return kNames[static_cast<size_t>(change)];
}

std::string_view NameOf(Measure measure) {
  constexpr std::array kNames = {"latency",       "cold_start", "init_failures", "run_failures",
                                 "wrong_outputs", "crashes",    "hangs",         "leaks"};
  return kNames[static_cast<size_t>(measure)];
}

std::string Headline(const Finding& finding) {
  constexpr std::array kCauses = {"an OS update", "a driver update", "a new version of the model",
                                  "a new runtime"};
  return Format("{} on {} {} after {}", finding.backend,
                finding.soc.empty() ? "an unknown SoC" : finding.soc, Symptom(finding),
                kCauses[static_cast<size_t>(finding.change)]);
}

std::vector<Rule> DraftedRules(const Findings& findings) {
  std::vector<Rule> rules;
  std::set<std::string_view> ids;
  for (const Finding& finding : findings.findings) {
    if (finding.rule && ids.insert(finding.rule->id).second) rules.push_back(*finding.rule);
  }
  return rules;
}

std::string FormatShift(Measure measure, const Shift& shift) {
  const char* unit = IsTime(measure) ? "%" : "";
  const auto whole = [](double share) { return std::llround(100 * share); };
  return Format("{:+}{} ({:+}{} to {:+}{})", whole(shift.size), IsTime(measure) ? "%" : " points",
                whole(shift.interval.low), unit, whole(shift.interval.high), unit);
}

std::string FormatLevels(const Finding& finding) {
  if (!IsTime(finding.measure))
    return Format("{} to {} of installs", Percent(finding.before), Percent(finding.after));
  return Format("{} to {}", FormatNanos(1000 * finding.before), FormatNanos(1000 * finding.after));
}

}  // namespace seatrial
