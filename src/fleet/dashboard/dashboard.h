#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "fleet/finder/finding.h"
#include "fleet/store/store.h"

namespace seatrial {

// One page with inline styles and SVG, no script, and no outside asset. `query` is the page's own
// query string, decoded; a value that makes no sense is bad input. `now` is in seconds since 1970.
Result<std::string> DashboardHtml(Store& store, const Findings& findings,
                                  const std::map<std::string, std::string>& query, int64_t now);

}  // namespace seatrial
