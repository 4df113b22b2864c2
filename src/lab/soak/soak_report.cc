#include "lab/soak/soak_report.h"

#include <algorithm>

#include "base/text.h"

namespace seatrial {
namespace {

using Verdict = LimitCheck::Verdict;

constexpr double kShortestToWarm = 120;
constexpr int kCritical = 4;

// The trial's starts, with each block of the soak as a process of its own.
Evidence WithLatencies(Evidence evidence, std::span<const LoadStretch> blocks) {
  if (blocks.empty()) return evidence;
  // A launch is reckoned from the warm processes where there are any. So those that count are all
  // marked warm, and the blocks, which had no start, are not.
  const bool has_warm = std::ranges::any_of(evidence.processes, &ProcessSample::warm);
  for (ProcessSample& process : evidence.processes) {
    process.latencies.clear();
    if (!has_warm) process.warm = true;
  }
  for (const LoadStretch& block : blocks)
    evidence.processes.push_back({.latencies = {block.latencies.begin(), block.latencies.end()}});
  return evidence;
}

std::string ReasonsFor(const SoakedBackend& soaked, Verdict verdict) {
  std::vector<std::string> reasons;
  for (const LimitCheck& check : soaked.checks) {
    if (check.verdict == verdict) reasons.push_back(check.reason);
  }
  return Join(reasons, ", and ");
}

// Empty if nothing rules it out. A critical thermal status does, whatever the limits.
std::string WhyRuledOut(const SoakRecord& record, const SoakedBackend& soaked) {
  std::string past = ReasonsFor(soaked, Verdict::kPast);
  if (!record.stopped_for_heat && soaked.findings->heat.worst_status < kCritical) return past;
  return Format("the thermal status became critical within {} of load{}{}",
                FormatClock(record.load.seconds()), past.empty() ? "" : ", and ", past);
}

void Warn(const std::string& name, const SoakFindings& findings, const SoakPlan& plan,
          std::vector<std::string>& warnings) {
  if (!findings.trend.steady) {
    warnings.push_back(Format(
        "{} reached no steady state, so the decision uses {}; run longer", name,
        findings.trend.blocks.empty() ? "its latency in the trial" : "the last third of its load"));
  }
  if (findings.heat.still_warming)
    warnings.push_back(name + " was still warming the device at the end; run longer");
  if (plan.fps && !*findings.held_fps)
    warnings.push_back(Format("{} did not hold {} fps", name, FormatRate(*plan.fps)));
}

struct Exclusion {
  Backend backend;
  std::string reason;
  bool judged = true;  // False if the fault is not its own.
};

// The choice is among those within the limits, but costs stay relative to the baseline of them all.
Decision DecideWithin(std::vector<Evidence> evidence, std::span<const Exclusion> exclusions,
                      const Workload& workload) {
  if (evidence.empty()) return {.reason = "no backend passed its soak"};
  Decision decision = Decide(evidence, workload);
  if (evidence.size() == 1 && decision.backend)
    decision.reason = "it is the only backend that was soaked and passed";
  if (exclusions.empty()) return decision;
  const auto exclusion_of = [&](const Backend& backend) {
    return std::ranges::find(exclusions, backend, &Exclusion::backend);
  };
  std::erase_if(evidence,
                [&](auto& entry) { return exclusion_of(entry.backend) != exclusions.end(); });
  const Decision within = Decide(evidence, workload);
  decision.backend = within.backend;
  for (Standing& standing : decision.standings) {
    if (const auto out = exclusion_of(standing.backend); out != exclusions.end()) {
      standing.reason = (out->judged ? "ruled out: " : "not judged: ") + out->reason;
    } else if (const Standing* among_the_rest = within.StandingOf(standing.backend)) {
      standing.reason = among_the_rest->reason;
    }
  }

  std::vector<std::string> reasons;
  for (const Exclusion& out : exclusions) {
    reasons.push_back(Format("{} {}, as {}", ToText(out.backend),
                             out.judged ? "is ruled out" : "could not be judged", out.reason));
  }
  const bool all_judged = std::ranges::all_of(exclusions, &Exclusion::judged);
  if (evidence.empty()) {
    reasons.insert(reasons.begin(),
                   all_judged ? "every soaked backend is ruled out" : "the soak is inconclusive");
  } else if (evidence.size() == 1 && within.backend) {
    reasons.push_back(ToText(*within.backend) + (all_judged
                                                     ? " is the only one left"
                                                     : " bore its load, but may not be the best"));
  } else {
    reasons.push_back("of the rest, " + within.reason);
  }
  decision.reason = Join(reasons, "; ");
  return decision;
}

// What to try next when no soaked backend will do. Empty if there is nothing.
std::string AdviseOnUnsoaked(const TrialResult& result) {
  std::string flags;
  for (const Evidence& evidence : result.evidence) {
    if (evidence.passed() &&
        std::ranges::count(result.soaks, evidence.backend, &SoakRecord::backend) == 0) {
      flags += " --backend " + ToText(evidence.backend);
    }
  }
  return flags.empty() ? "" : "; to soak what else passed the trial, give" + flags;
}

}  // namespace

SoakReport JudgeSoaks(TrialResult& result, const SoakPlan& plan, const SoakLimits& limits,
                      const EnergyOptions& options) {
  SoakReport report{.plan = plan, .limits = limits, .common_fps = plan.fps};
  if (result.soaks.empty()) return report;
  std::vector<Evidence> contenders;
  std::vector<Exclusion> exclusions;
  for (const SoakRecord& record : result.soaks) {
    const auto evidence = std::ranges::find(result.evidence, record.backend, &Evidence::backend);
    const std::string name = ToText(record.backend);
    SoakedBackend& soaked = report.backends.emplace_back(SoakedBackend{
        report.backends.size(), static_cast<size_t>(evidence - result.evidence.begin())});
    if (!record.slices.empty()) soaked.findings = ExamineSoak(record, plan, options);
    if (!evidence->passed()) {
      result.warnings.push_back(Format("{} passed the trial, but not its soak", name));
      continue;
    }
    soaked.found_device_hot = !soaked.findings || soaked.findings->heat.status_before >= kCritical;
    if (soaked.found_device_hot) {
      report.conclusive = false;
      exclusions.push_back(
          {record.backend, "the thermal status was already critical before its load", false});
      result.warnings.push_back(Format("let the device cool, and soak {} again", name));
      contenders.push_back(*evidence);
      continue;
    }

    const SoakFindings& findings = *soaked.findings;
    // The baseline is soaked first.
    if (!report.common_fps) report.common_fps = findings.whole.rate();
    soaked.checks = CheckLimits(record, findings, limits, *report.common_fps);
    soaked.budget = FindFrameBudget(findings, limits);
    contenders.push_back(WithLatencies(*evidence, findings.trend.blocks));
    if (!record.stopped_for_heat) Warn(name, findings, plan, result.warnings);
    if (std::string why = WhyRuledOut(record, soaked); !why.empty()) {
      exclusions.push_back({record.backend, std::move(why)});
    } else if (const std::string doubt = ReasonsFor(soaked, Verdict::kUnknown); !doubt.empty()) {
      report.conclusive = false;
      result.warnings.push_back(Format("{} may be past a limit, as {}", name, doubt));
    }
  }

  if (!plan.fps && contenders.size() > 1 && (limits.jank || limits.thermal)) {
    result.warnings.emplace_back(
        "flat out, a faster backend does more work, and jank and heat are judged as they were "
        "measured; --fps compares equal work");
  }
  if (static_cast<double>(plan.duration) < kShortestToWarm * kSecond)
    result.warnings.emplace_back(
        "a device takes minutes to warm, and a load this short may miss throttling");
  result.decision = DecideWithin(std::move(contenders), exclusions, result.workload);
  if (!result.decision.backend) result.decision.reason += AdviseOnUnsoaked(result);
  return report;
}

}  // namespace seatrial
