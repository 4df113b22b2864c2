#include "policy/pattern.h"

#include <algorithm>
#include <compare>

namespace seatrial {
namespace {

constexpr std::string_view kOperators = "<>=!";
constexpr std::string_view kDigits = "0123456789";

// Removes the longest prefix of `text` that is made of `characters`, and returns it.
std::string_view TakeAll(std::string_view& text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

// The next run of digits, less its leading zeros; so, at the end, zero.
std::string_view TakeNumber(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_of(kDigits), text.size()));
  TakeAll(text, "0");
  return TakeAll(text, kDigits);
}

// Only as many numbers count as `bound` has, so 1.7.2 equals 1.7.
std::strong_ordering CompareNumbers(std::string_view value, std::string_view bound) {
  while (!bound.empty()) {
    const std::string_view ours = TakeNumber(value);
    const std::string_view theirs = TakeNumber(bound);
    if (ours.size() != theirs.size()) return ours.size() <=> theirs.size();
    if (ours != theirs) return ours <=> theirs;
  }
  return std::strong_ordering::equal;
}

// Nothing if `pattern` is malformed.
std::optional<bool> Compare(std::string_view pattern, std::string_view value) {
  bool all_hold = true;
  while (!pattern.empty()) {
    const std::string_view relation = TakeAll(pattern, kOperators);
    TakeAll(pattern, " ");
    const std::string_view bound = TakeAll(pattern, "0123456789.");
    TakeAll(pattern, " ,");
    if (bound.empty() || bound.starts_with('.') || bound.ends_with('.')) return std::nullopt;
    const std::strong_ordering order = CompareNumbers(value, bound);
    if (relation == "!=") {
      all_hold &= order != 0;
    } else if (relation == "<" || relation == "<=" || relation == ">" || relation == ">=" ||
               relation == "=" || relation == "==") {
      const char needed = order == 0 ? '=' : (order < 0 ? '<' : '>');
      all_hold &= relation.find(needed) != std::string_view::npos;
    } else {
      return std::nullopt;
    }
  }
  return all_hold;
}

char Folded(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c; }

// In UTF-8.
size_t FirstCharacterSize(std::string_view text) {
  size_t size = 1;
  while (size < text.size() && (text[size] & 0xC0) == 0x80) ++size;
  return size;
}

// Only the latest star is ever retried, which bounds the time by the product of the lengths.
bool MatchGlob(std::string_view glob, std::string_view value) {
  std::optional<std::string_view> after_star;
  std::string_view unstarred;
  while (!value.empty()) {
    const size_t escape = glob.size() > 1 && glob[0] == '\\' ? 1 : 0;
    if (glob.starts_with('*')) {
      after_star = glob = glob.substr(1);
      unstarred = value;
    } else if (glob.starts_with('?')) {
      glob.remove_prefix(1);
      value.remove_prefix(FirstCharacterSize(value));
    } else if (!glob.empty() && Folded(glob[escape]) == Folded(value[0])) {
      glob.remove_prefix(1 + escape);
      value.remove_prefix(1);
    } else if (after_star) {
      glob = *after_star;
      value = unstarred = unstarred.substr(FirstCharacterSize(unstarred));
    } else {
      return false;
    }
  }
  return glob.find_first_not_of('*') == std::string_view::npos;
}

}  // namespace

bool IsComparison(std::string_view pattern) {
  return !pattern.empty() && kOperators.find(pattern[0]) != std::string_view::npos;
}

Result<> CheckPattern(std::string_view pattern) {
  if (pattern.empty()) return BadInput("the pattern is empty");
  if (IsComparison(pattern) && !Compare(pattern, "0")) {
    return BadInput("'{}' is not a comparison, such as \">=33\" or \">=1.2 <1.4\"", pattern);
  }
  return {};
}

std::optional<bool> MatchPattern(std::string_view pattern, std::string_view value) {
  if (value.empty()) return std::nullopt;
  if (!IsComparison(pattern)) return MatchGlob(pattern, value);
  if (value.find_first_of(kDigits) == std::string_view::npos) return std::nullopt;
  return Compare(pattern, value);
}

std::string LiteralPattern(std::string_view value) {
  std::string glob = IsComparison(value) ? "\\" : "";
  for (const char c : value) {
    if (c == '*' || c == '?' || c == '\\') glob += '\\';
    glob += c;
  }
  return glob;
}

}  // namespace seatrial
