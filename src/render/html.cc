#include "render/html.h"

#include <bit>
#include <cmath>

#include "base/text.h"
#include "render/terminal.h"

namespace seatrial {
namespace {

std::string PercentEncoded(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
                       Contains("-._~", {&c, 1});
    encoded += plain ? std::string(1, c) : Format("%{:02X}", static_cast<unsigned char>(c));
  }
  return encoded;
}

// Unicode's bidirectional controls, and its line and paragraph separators.
bool Reorders(uint32_t point) {
  return point == 0x061c || point == 0x200e || point == 0x200f ||
         (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
}

}  // namespace

Link::Link(const std::map<std::string, std::string>& query, std::string_view fragment) {
  for (const auto& [name, value] : query) {
    url_ +=
        Format("{}{}={}", url_.empty() ? '?' : '&', PercentEncoded(name), PercentEncoded(value));
  }
  if (!fragment.empty()) url_ += "#" + PercentEncoded(fragment);
}

void Html::PutUpToHole(std::string_view& literal) {
  const size_t hole = literal.find("{}");
  markup_ += literal.substr(0, hole);
  literal.remove_prefix(hole + 2);
}

void Html::Put(std::string_view text) {
  const std::string printable = Printable(text);
  for (std::string_view rest = printable; !rest.empty();) {
    const auto lead = static_cast<unsigned char>(rest[0]);
    const int ones = std::countl_one(lead);
    const std::string_view character = rest.substr(0, std::max(ones, 1));
    uint32_t point = lead & (0x7fU >> ones);
    for (const char next : character.substr(1)) point = point << 6 | (next & 0x3f);
    if (Contains("&<>\"'", character)) {
      markup_ += Format("&#{};", point);
    } else if (Reorders(point)) {
      markup_ += Format("\\u{:04x}", point);
    } else {
      markup_ += character;
    }
    rest.remove_prefix(character.size());
  }
}

void Html::Put(double number) {
  const double rounded = std::round(number * 100) / 100;
  markup_ += Format("{}", std::isfinite(rounded) ? rounded + 0.0 : 0.0);
}

Html Lines(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  Html html;
  for (const std::string_view line : Split(text, '\n')) {
    if (line.data() != text.data()) html.Add("\n");
    html.Add("{}", line);
  }
  return html;
}

}  // namespace seatrial
