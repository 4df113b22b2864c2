#pragma once

// HTML in which markup comes only from string literals. All else is text, whoever wrote it.

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace seatrial {

// A link to the page itself, so that no text can lead elsewhere.
class Link {
 public:
  // With no parameters, the page keeps those that it has.
  explicit Link(const std::map<std::string, std::string>& query, std::string_view fragment = {});

  const std::string& url() const { return url_; }

 private:
  std::string url_;
};

// What fills a `{}` in markup.
enum class Hole : uint8_t { kText, kNumber, kLink, kHtml };

constexpr bool FitsAttribute(Hole hole, std::string_view attribute) {
  constexpr std::array<std::string_view, 5> kInert = {"aria-label", "class", "d", "id", "title"};
  if (hole == Hole::kText) return std::ranges::find(kInert, attribute) != kInert.end();
  return hole == (attribute == "href" ? Hole::kLink : Hole::kNumber);
}

// Whether `markup` is whole tags without script or style sheet, and has one `{}` for each of
// `holes`, either between tags or inside a double-quoted attribute in which it can do nothing.
constexpr bool IsSafeMarkup(std::string_view markup, std::span<const Hole> holes) {
  bool in_tag = false;
  std::string_view attribute;  // Set within its quotes.
  for (size_t i = 0; i < markup.size(); ++i) {
    const std::string_view rest = markup.substr(i);
    if (rest.starts_with("<script") || rest.starts_with("<style")) return false;
    if (rest.starts_with("{}")) {
      if (holes.empty()) return false;
      if (in_tag && (attribute.empty() || !FitsAttribute(holes[0], attribute))) return false;
      holes = holes.subspan(1);
    } else if (!attribute.empty()) {
      if (rest[0] == '"') attribute = {};
    } else if (in_tag && rest.starts_with("=\"")) {
      const size_t name = markup.find_last_of(" \n", i) + 1;
      attribute = markup.substr(name, i++ - name);
    } else if (rest[0] == '<' || rest[0] == '>') {
      in_tag = rest[0] == '<';
    }
  }
  return !in_tag && holes.empty();
}

class Html {
 public:
  // A string literal that is safe with `Values` in its holes. No other compiles.
  template <typename... Values>
  struct Literal {
    consteval Literal(const char* literal) : markup(literal) {
      const std::array<Hole, sizeof...(Values)> holes = {HoleFor<Values>()...};
      if (!IsSafeMarkup(markup, holes)) ThisMarkupIsNotSafeWithTheseValues();
    }
    std::string_view markup;
  };

  // Appends `literal` with each `{}` replaced by a value: Html, a Link, a number or text. In text,
  // stray bytes and characters that control or reorder it are spelt out, as \x0a or \u202e.
  template <typename... Values>
  Html& Add(Literal<std::type_identity_t<Values>...> literal, const Values&... values) {
    ((PutUpToHole(literal.markup), Put(values)), ...);
    markup_ += literal.markup;
    return *this;
  }
  Html& operator+=(const Html& other) {
    Put(other);
    return *this;
  }

  bool empty() const { return markup_.empty(); }
  const std::string& markup() const { return markup_; }

 private:
  template <typename Value>
  static constexpr Hole HoleFor() {
    if (std::is_same_v<Value, Html>) return Hole::kHtml;
    if (std::is_same_v<Value, Link>) return Hole::kLink;
    return std::is_arithmetic_v<Value> ? Hole::kNumber : Hole::kText;
  }
  // Not constexpr, so that the compiler's error names it.
  static void ThisMarkupIsNotSafeWithTheseValues() {}

  void PutUpToHole(std::string_view& literal);
  void Put(const Html& html) { markup_ += html.markup_; }
  void Put(const Link& link) { Put(link.url()); }
  void Put(std::string_view text);
  // To two decimals at most; 0 if it is not finite.
  void Put(double number);
  void Put(std::integral auto number) { markup_ += std::to_string(number); }

  std::string markup_;
};

template <typename... Values>
Html Markup(Html::Literal<std::type_identity_t<Values>...> literal, const Values&... values) {
  Html html;
  html.Add<Values...>(literal, values...);
  return html;
}

// Text that keeps its line breaks, for <pre> or a tooltip.
Html Lines(std::string_view text);

}  // namespace seatrial
