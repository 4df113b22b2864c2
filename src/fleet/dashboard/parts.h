#pragma once

// The dashboard's sections, and the wording that they share.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fleet/dashboard/figures.h"
#include "fleet/dashboard/view.h"
#include "fleet/finder/finding.h"
#include "render/html.h"

namespace seatrial {

// Each shows only real data or only simulated data, as the view says. `both` is whether there is
// some of the other kind.
Html FindingsSection(const View& view, const Findings& findings, bool both);
Html Controls(const View& view, const Catalog& catalog);
Html ChartSections(const View& view, const Figures& figures);
Html PolicySection(const View& view, std::span<const Reach> reach,
                   const std::optional<PublishedPolicy>& published);

// Labelled if the view is of simulated data. `counts` says what the figures count.
Html Section(const View& view, std::string_view id, std::string_view title, std::string_view counts,
             const Html& body);

// A device's text, kept from disturbing the direction of its neighbours; "unknown" if empty.
Html Name(std::string_view text);
Html Name(const Facet& facet, std::string_view value);
// "12,345".
std::string Grouped(uint64_t count);
// "12,345 installs", "1 batch".
std::string Several(uint64_t count, std::string_view noun);
// In UTC, by a pattern of strftime's.
std::string FormatTime(int64_t seconds, const char* pattern);
// "Dec 25" for each day of the window.
std::vector<std::string> DayLabels(const View& view);

}  // namespace seatrial
