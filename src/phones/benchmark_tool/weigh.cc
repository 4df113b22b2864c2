#include "phones/benchmark_tool/weigh.h"

#include <cmath>
#include <map>
#include <set>

#include "base/text.h"

namespace seatrial {
namespace {

constexpr size_t kFewestProcesses = 3;

std::string WithPlace(const LoggedRun& run, const std::string& text) {
  return run.log.empty() ? text : Format("{} ({}, line {})", text, run.log, run.line);
}

// The run that gives a backend its status.
const LoggedRun& Telling(std::span<const LoggedRun* const> runs) {
  const auto rank = [](const LoggedRun* run) {
    if (run->status == Status::kInterrupted) return 2;
    if (run->profiled) return run->status == Status::kPassed ? 3 : 4;
    return run->status == Status::kPassed ? 1 : 0;
  };
  return **std::ranges::min_element(runs, {}, rank);
}

Evidence EvidenceFrom(std::span<const LoggedRun* const> runs) {
  const LoggedRun& telling = Telling(runs);
  Evidence evidence{telling.backend, telling.status, WithPlace(telling, telling.reason)};
  if (telling.nodes && telling.delegated && telling.partitions) {
    evidence.delegation = {*telling.nodes, *telling.delegated, *telling.partitions,
                           telling.delegate};
  }
  if (telling.profiled && evidence.passed()) {
    evidence.status = Status::kUntried;
    evidence.reason = WithPlace(
        telling,
        Format("it ran only under the profiler, which changes timing; the mean there was {}",
               FormatNanos(telling.latency.mean)));
  }
  std::set<std::string> notes;
  for (const LoggedRun* run : runs) {
    notes.insert(run->notes.begin(), run->notes.end());
    if (!run->profile.empty()) evidence.profile = run->profile;
    if (run->is_timed() && evidence.passed()) {
      evidence.processes.push_back(
          {.start = std::llround(run->init + run->first_inference),
           .latencies = {std::max<Nanos>(std::llround(run->latency.mean), 1)}});
    } else if (run->is_timed()) {
      notes.insert("another of its processes passed");
    } else if (run->status != Status::kPassed && evidence.passed()) {
      notes.insert(WithPlace(*run, Format("{} is left out: {}",
                                          run->profiled ? "a profile" : "a process", run->reason)));
    }
  }
  evidence.notes.assign(notes.begin(), notes.end());
  return evidence;
}

// Decide takes each process's mean for a sample, and so its slowest means for a tail.
void SayMeansForPercentiles(std::string& reason) {
  for (const std::string_view words : {"its P95 is worse", "its P99 is worse"}) {
    if (const size_t at = reason.find(words); at != std::string::npos)
      reason.replace(at, words.size(), "its slower processes have a worse mean");
  }
}

Decision DecideUnchecked(std::vector<Evidence> evidence, const Workload& workload) {
  Decision decision = Decide(evidence, workload);
  for (Evidence& entry : evidence) entry.outputs_checked = true;
  const Decision if_right = Decide(evidence, workload);
  if (decision.backend && if_right.backend && if_right.backend != decision.backend) {
    decision.reason = Format(
        "{} was faster, and lacks only a check of its outputs, which benchmark_model does not "
        "make: {}",
        ToText(*if_right.backend), if_right.reason);
  }
  SayMeansForPercentiles(decision.reason);
  for (Standing& standing : decision.standings) SayMeansForPercentiles(standing.reason);
  return decision;
}

// Logs often hold one process of each backend. Decide then keeps the simplest, however it compares.
void WarnIfThin(TrialResult& result) {
  Decision& decision = result.decision;
  const auto is_thin = [](const Evidence& entry) {
    return entry.passed() && entry.processes.size() < kFewestProcesses;
  };
  if (!decision.backend || decision.standings.size() < 2 ||
      std::ranges::none_of(result.evidence, is_thin)) {
    return;
  }
  result.warnings.push_back(
      Format("with fewer than {} processes of a backend, even a large difference may count as "
             "noise; run each command more times",
             kFewestProcesses));

  const Standing* chosen = decision.StandingOf(*decision.backend);
  const Standing* best = chosen;
  for (const Standing& standing : decision.standings) {
    if (standing.backend.can_be_baseline() && standing.cost.value < best->cost.value)
      best = &standing;
  }
  const double saving = 1 - best->cost.value / chosen->cost.value;
  if (saving >= kSmallestGain && best->cost.interval.high >= 1) {
    decision.reason =
        Format("{} looks better, by {:.0f}%, but has too few processes to prove it; {}",
               ToText(best->backend), 100 * saving, decision.reason);
  }
}

}  // namespace

void WeighLoggedRuns(TrialResult& result) {
  std::map<Backend, std::vector<const LoggedRun*>> by_backend;
  std::map<std::string, std::vector<const LoggedRun*>> left_out;
  for (const LoggedRun& run : result.logged) {
    (run.status == Status::kUntried ? left_out[run.reason] : by_backend[run.backend])
        .push_back(&run);
  }
  for (const auto& [backend, runs] : by_backend) result.evidence.push_back(EvidenceFrom(runs));
  for (const auto& [reason, runs] : left_out) {
    result.notes.push_back(
        WithPlace(*runs.front(), Format("left out {}: {}", Counted(runs.size(), "run"), reason)));
  }
  result.decision = DecideUnchecked(result.evidence, result.workload);

  WarnIfThin(result);
}

}  // namespace seatrial
