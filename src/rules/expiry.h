#pragma once

// When a policy expires, in seconds since 1970.

#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.h"

namespace seatrial {

// An RFC 3339 time, or a date, which means the last second of that day in UTC.
Result<int64_t> ParseExpiry(std::string_view text);
// A date where one says the same.
std::string ExpiryText(int64_t seconds);

// The last second, in UTC, of the day that comes `days` after `now`.
int64_t EndOfDay(int64_t now, int days);

}  // namespace seatrial
