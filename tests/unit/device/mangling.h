#pragma once

#include <string>

#include "support/testing.h"

namespace seatrial {

inline std::string WithCrlf(std::string_view text) {
  std::string saved;
  for (const char c : text) saved += c == '\n' ? "\r\n" : std::string(1, c);
  return saved;
}

// Inside a RapidCheck property: `text` with a few pieces replaced, and perhaps cut short.
inline std::string Mangled(std::string text) {
  const auto below = [](size_t end) {
    return *rc::gen::resize(100, rc::gen::inRange<size_t>(0, end));
  };
  const auto piece = rc::gen::element<std::string>(
      "", "\n", ",", ":", "=", " ", "-", "[", "]", "0", "NaN", "1e308", "2147483647",
      "9223372036854775807", "-9223372036854775808", "\xff", std::string(1, '\0'));
  for (size_t edits = below(8); edits > 0; --edits) {
    const size_t start = below(text.size() + 1);
    const size_t length = below(12);
    text.replace(start, length, *piece);
  }
  if (below(3) == 0) text.resize(below(text.size() + 1));
  return text;
}

}  // namespace seatrial
