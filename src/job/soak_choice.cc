#include "job/soak_choice.h"

#include <algorithm>

namespace seatrial {
namespace {

bool DifferOnlyInThreads(Backend a, const Backend& b) {
  a.threads = b.threads;
  return a == b;
}

bool ThreadsWereSearched(const Backend& backend, std::span<const Backend> named) {
  return backend.kind == Backend::Kind::kCpu &&
         std::ranges::none_of(named, [&](const Backend& request) {
           return request.kind == backend.kind && request.threads == backend.threads &&
                  request.engine == backend.engine &&
                  (!request.precision || request.may_use_fp16() == backend.may_use_fp16());
         });
}

}  // namespace

std::vector<Backend> BackendsToSoak(const TrialResult& trial, std::span<const Backend> named) {
  std::vector<Backend> chosen;
  const auto add = [&](const Backend& backend) {
    if (std::ranges::count(chosen, backend) == 0) chosen.push_back(backend);
  };
  if (trial.decision.baseline) add(*trial.decision.baseline);
  if (trial.decision.backend) add(*trial.decision.backend);
  if (named.empty()) return chosen;

  std::vector<Standing> standings = trial.decision.standings;
  std::ranges::stable_sort(standings, {}, [](const Standing& s) { return s.cost.value; });
  for (const Standing& standing : standings) {
    const auto stands_for_it = [&](const Backend& other) {
      return DifferOnlyInThreads(other, standing.backend);
    };
    if (!ThreadsWereSearched(standing.backend, named) ||
        std::ranges::none_of(chosen, stands_for_it)) {
      add(standing.backend);
    }
  }
  return chosen;
}

}  // namespace seatrial
