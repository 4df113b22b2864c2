#pragma once

// What every source comes down to: the power drawn in two periods, and the difference.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/text.h"
#include "lab/energy/energy.h"

namespace seatrial {

struct Refusal {
  std::string sentence;
  std::optional<double> seconds_needed;
};

// A value, or why sound input gives none.
template <typename T = void>
using Measured = tl::expected<T, Refusal>;

template <typename... Args>
tl::unexpected<Refusal> Refuse(fmt::format_string<Args...> format, Args&&... args) {
  return tl::unexpected(Refusal{Format(format, std::forward<Args>(args)...)});
}

// `cause` and then how long to run, rounded up.
tl::unexpected<Refusal> RefuseAsTooShort(std::string_view cause, double seconds_needed);

EnergyReading ReadingOf(std::string source, Measured<Energy> energy);

// The periods have length and do not overlap, and there were inferences.
Result<> CheckRequest(const EnergyRequest& request);
// Each period lies within `recorded`, but for a tenth of its length or `slack` seconds at an end.
Result<> CheckRecorded(const EnergyRequest& request, Period recorded, double slack);

// An error about zero whose size is known, rather than estimated from a few values.
Estimate KnownError(double standard_error);

// The sample variance of two or more values.
double Variance(std::span<const double> values);

// In watts.
struct Draw {
  Estimate idle;
  Estimate load;
  Estimate wander;  // About zero: how far the background under load may be from `idle`.

  Estimate added() const { return load + -1 * idle + wander; }
};

Energy EnergyOf(const Draw& draw, const EnergyRequest& request);

// `doubt` is the standard error of the capacity, as a share of it.
Energy::Battery ShareOfBattery(const Draw& draw, double capacity_mah, double volts,
                               double doubt = 0);

}  // namespace seatrial
