#pragma once

// Times as dumps and traces write them, in seconds.

#include <optional>
#include <string_view>

namespace seatrial {

// Android's "+1d02h03m04s005ms", or "0".
std::optional<double> ParseAndroidOffset(std::string_view text);

// "mm:ss", "hh:mm:ss", either with a fraction, or Instruments' "mm:ss.mmm.uuu".
std::optional<double> ParseClockTime(std::string_view text);

// "2026-03-01 12:00:00.25", year first, since 1970. It is UTC unless it ends as "+01:00" does.
std::optional<double> ParseDateAndTime(std::string_view text);

}  // namespace seatrial
