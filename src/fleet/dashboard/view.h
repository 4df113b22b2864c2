#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "fleet/store/store.h"
#include "render/html.h"

namespace seatrial {

// A way to group phones, or to narrow the charts to some of them.
struct Facet {
  Dimension dimension;
  const char* parameter;
  const char* title;
  const char* noun;
};

// In the order of drilling down.
inline constexpr std::array<Facet, 3> kFacets = {{
    {Dimension::kSoc, "soc", "SoC", "SoC"},
    {Dimension::kDevice, "device", "Device", "device"},
    {Dimension::kApi, "api", "OS", "API level"},
}};

// What a page shows. Its query string says all of it, so that any page can be shared.
class View {
 public:
  static constexpr int kMostDays = 90;

  static Result<View> Parse(const std::map<std::string, std::string>& query, int64_t now);

  std::optional<std::string> Get(const std::string& parameter) const;
  // Settles a parameter that the query left open. Links then carry it.
  void Default(const std::string& parameter, const std::string& value) {
    query_.emplace(parameter, value);
  }
  // This view with parameters set or removed, scrolled to the charts or to the top.
  using Edits = std::initializer_list<std::pair<std::string, std::optional<std::string>>>;
  Link With(Edits edits, std::string_view section = "charts") const;

  bool simulated() const { return Get("data") == "simulated"; }
  const Facet& by() const { return *by_; }
  int days() const { return days_; }
  int64_t now() const { return now_; }
  // The window is `days` days, of which today is the last.
  int64_t first_day() const { return DayOf(now_) - days_ + 1; }

 private:
  std::map<std::string, std::string> query_;
  const Facet* by_ = kFacets.data();
  int days_ = 30;
  int64_t now_ = 0;
};

}  // namespace seatrial
