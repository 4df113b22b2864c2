#include "rules/expiry.h"

#include <algorithm>
#include <chrono>

#include "base/text.h"

namespace seatrial {
namespace {

constexpr int64_t kDay = 86'400;

// In `shape`, 0 stands for any digit.
bool HasShape(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text, shape, [](char c, char wanted) {
    return wanted == '0' ? c >= '0' && c <= '9' : c == wanted;
  });
}

int NumberAt(std::string_view text, size_t start, size_t digits = 2) {
  return ParseInteger<int>(text.substr(start, digits)).value_or(0);
}

std::optional<int64_t> StartOfDate(std::string_view text) {
  if (!HasShape(text, "0000-00-00")) return std::nullopt;
  const auto date = std::chrono::year(NumberAt(text, 0, 4)) / NumberAt(text, 5) / NumberAt(text, 8);
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count() * kDay;
}

std::optional<int> HoursAndMinutes(std::string_view text) {
  if (!HasShape(text, "00:00") || NumberAt(text, 0) > 23 || NumberAt(text, 3) > 59) return {};
  return NumberAt(text, 0) * 3600 + NumberAt(text, 3) * 60;
}

std::optional<int> ZoneOffset(std::string_view text) {
  if (text == "Z" || text == "z") return 0;
  if (!text.starts_with('+') && !text.starts_with('-')) return std::nullopt;
  const std::optional<int> offset = HoursAndMinutes(text.substr(1));
  return offset && text.front() == '-' ? -*offset : offset;
}

// Of "T12:00:00.5+02:00", from midnight in UTC. The fraction is dropped.
std::optional<int> TimeOfDay(std::string_view text) {
  if (text.size() < 10 || !Contains("Tt ", text.substr(0, 1))) return std::nullopt;
  const std::optional<int> clock = HoursAndMinutes(text.substr(1, 5));
  if (!clock || !HasShape(text.substr(6, 3), ":00") || NumberAt(text, 7) > 60) return std::nullopt;
  const size_t zone = text[9] == '.' ? text.find_first_not_of("0123456789", 10) : 9;
  const std::optional<int> offset = ZoneOffset(text.substr(std::min(zone, text.size())));
  if (!offset) return std::nullopt;
  return *clock + NumberAt(text, 7) - *offset;
}

}  // namespace

Result<int64_t> ParseExpiry(std::string_view text) {
  constexpr size_t kDateSize = 10;
  const std::optional<int64_t> day = StartOfDate(text.substr(0, kDateSize));
  const std::optional<int> time =
      text.size() > kDateSize ? TimeOfDay(text.substr(kDateSize)) : kDay - 1;
  if (!day || !time || *day + *time <= 0) {
    return BadInput(
        "'{}' is not a date such as 2031-03-25, or a time with its zone such as "
        "2031-03-25T12:00:00Z",
        text);
  }
  return *day + *time;
}

std::string ExpiryText(int64_t seconds) {
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(seconds / kDay))};
  std::string text = Format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                            static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  const int64_t time = seconds % kDay;
  if (time == kDay - 1) return text;
  return Format("{}T{:02}:{:02}:{:02}Z", text, time / 3600, time / 60 % 60, time % 60);
}

int64_t EndOfDay(int64_t now, int days) { return (now / kDay + days + 1) * kDay - 1; }

}  // namespace seatrial
