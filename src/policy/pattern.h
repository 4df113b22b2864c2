#pragma once

// What a rule may say of one attribute. A pattern is a glob (`*`, `?`, and `\` before a character
// that stands for itself), in which letter case does not count. Or it is comparisons that must all
// hold, such as ">=31 <34", between the runs of digits in the two texts, from the left.

#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"

namespace seatrial {

// Whether it begins with <, >, = or !.
bool IsComparison(std::string_view pattern);
Result<> CheckPattern(std::string_view pattern);

// Nothing if it cannot be told: the value is empty, has no number to compare, or the pattern is of
// a form that this release does not know.
std::optional<bool> MatchPattern(std::string_view pattern, std::string_view value);

// The glob that matches `value` alone.
std::string LiteralPattern(std::string_view value);

}  // namespace seatrial
