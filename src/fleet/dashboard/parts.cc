#include "fleet/dashboard/parts.h"

#include <array>
#include <ctime>

#include "base/text.h"

namespace seatrial {

Html Section(const View& view, std::string_view id, std::string_view title, std::string_view counts,
             const Html& body) {
  return Markup(
      R"(<section id="{}"><header><h2>{}</h2>{}<p class="muted">{}</p></header>{}</section>)", id,
      title, view.simulated() ? Markup(R"(<span class="badge">Simulated</span>)") : Html(), counts,
      body);
}

Html Name(std::string_view text) {
  return text.empty() ? Markup("<i>unknown</i>") : Markup("<bdi>{}</bdi>", text);
}

Html Name(const Facet& facet, std::string_view value) {
  if (facet.dimension != Dimension::kApi) return Name(value);
  return Name(value == "0" ? "" : Format("API {}", value));
}

std::string Grouped(uint64_t count) {
  return count < 1000 ? std::to_string(count)
                      : Format("{},{:03}", Grouped(count / 1000), count % 1000);
}

std::string Several(uint64_t count, std::string_view noun) {
  const std::string_view plural = noun.ends_with("ch") ? "es" : "s";
  return Format("{} {}{}", Grouped(count), noun, count == 1 ? "" : plural);
}

std::string FormatTime(int64_t seconds, const char* pattern) {
  const std::time_t time = seconds;
  std::tm utc{};
  if (gmtime_r(&time, &utc) == nullptr) return "unknown";
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), pattern, &utc)};
}

std::vector<std::string> DayLabels(const View& view) {
  std::vector<std::string> labels;
  for (int step = 0; step < view.days(); ++step) {
    labels.push_back(FormatTime((view.first_day() + step) * kSecondsInDay, "%b %d"));
  }
  return labels;
}

}  // namespace seatrial
