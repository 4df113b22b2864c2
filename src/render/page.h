#pragma once

#include <string>
#include <string_view>

#include "render/html.h"

namespace seatrial {

// CSS, which only a string literal can be.
struct Styles {
  consteval Styles(const char* literal) : css(literal) {}
  std::string_view css;
};

// A whole document that runs nothing and fetches nothing. `styles` follow the shared ones, which
// cover text, tables, charts and the classes card, badge, muted and number, in light and dark.
std::string Page(std::string_view title, Styles styles, const Html& body);

}  // namespace seatrial
