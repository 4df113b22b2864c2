#include "fleet/dashboard/view.h"

#include <algorithm>

#include "base/text.h"
#include "render/terminal.h"

namespace seatrial {

Result<View> View::Parse(const std::map<std::string, std::string>& query, int64_t now) {
  View view;
  view.query_ = query;
  view.now_ = now;
  for (const auto& [name, value] : query) {
    const auto refuse = [&, &name = name, &value = value](std::string_view expected) {
      return BadInput("{} must be {}, not \"{}\"", name, expected, Printable(value));
    };
    if (name == "by") {
      const auto facet = std::ranges::find(kFacets, value, &Facet::parameter);
      if (facet == kFacets.end()) return refuse("soc, device or api");
      view.by_ = &*facet;
    } else if (name == "days") {
      view.days_ = ParseInteger<int>(value).value_or(0);
      if (view.days_ < 1 || view.days_ > kMostDays) return refuse(Format("1 to {}", kMostDays));
    } else if (name == "data") {
      if (value != "real" && value != "simulated") return refuse("real or simulated");
    } else if (name == "api") {
      const int level = ParseInteger<int>(value).value_or(-1);
      if (level < 0) return refuse("an API level such as 34");
      view.query_[name] = std::to_string(level);
    } else if (name != "model" && name != "stage" && name != "soc" && name != "device") {
      return BadInput(
          "the dashboard has no parameter \"{}\"; it has model, stage, by, soc, device, api, days "
          "and data",
          Printable(name));
    }
  }
  return view;
}

std::optional<std::string> View::Get(const std::string& parameter) const {
  const auto found = query_.find(parameter);
  if (found == query_.end()) return std::nullopt;
  return found->second;
}

Link View::With(Edits edits, std::string_view section) const {
  auto query = query_;
  for (const auto& [parameter, value] : edits) {
    query.erase(parameter);
    if (value) query.emplace(parameter, *value);
  }
  return Link(query, section);
}

}  // namespace seatrial
