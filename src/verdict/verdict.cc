#include "verdict/verdict.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace seatrial {

bool Setback::HasExpired(int64_t now) const {
  constexpr int64_t kDay = 24 * 3600;
  constexpr std::array kProvenDays = {1, 4, 16, 64};
  constexpr std::array kUnprovenDays = {0, 0, 1, 4, 16, 64};
  if (proven && count > std::ssize(kProvenDays)) return false;
  const auto nth = static_cast<size_t>(std::max(count, 1) - 1);
  const int days =
      proven ? kProvenDays[nth] : kUnprovenDays[std::min(nth, kUnprovenDays.size() - 1)];
  // A clock that was far ahead when this was recorded must not make it last for years.
  return days == 0 || at <= now - days * kDay || at > now + kDay;
}

const Setback* Verdict::StandingSetback(std::string_view which) const {
  const auto found = std::ranges::find(setbacks, which, &Setback::backend);
  return found != setbacks.end() && !found->retried ? &*found : nullptr;
}

void Verdict::Retreat(std::string why) {
  backend = baseline;
  cold_start.reset();
  p90 = baseline_p90;
  reason = std::move(why);
  complete = by_policy = false;
}

void Verdict::Record(Setback setback) {
  if (setback.backend == backend && backend != baseline)
    Retreat(Format("{} was demoted: {}", setback.backend, setback.reason));
  const auto earlier = std::ranges::find(setbacks, setback.backend, &Setback::backend);
  if (earlier == setbacks.end()) {
    setbacks.push_back(std::move(setback));
  } else if (earlier->retried ||
             (!earlier->proven && (setback.proven || setback.count > earlier->count))) {
    if (earlier->proven != setback.proven) std::swap(earlier->count, earlier->other_count);
    setback.count = std::max(setback.count, earlier->count + 1);
    setback.other_count = earlier->other_count;
    *earlier = std::move(setback);
  }
}

}  // namespace seatrial
