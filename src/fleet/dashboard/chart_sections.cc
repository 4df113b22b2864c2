#include <algorithm>
#include <array>

#include "base/text.h"
#include "fleet/dashboard/parts.h"
#include "render/chart.h"

namespace seatrial {
namespace {

constexpr size_t kMostLinks = 300;
constexpr const char* kOtherBackends = "other backends";

std::string FormatMicros(double micros) { return FormatNanos(micros * 1000); }

// "2 ms" for "2.00 ms".
std::string ShortMicros(double micros) {
  const std::string text = FormatMicros(micros);
  const size_t space = text.find(' ');
  return Format("{:g}{}", ParseReal(text.substr(0, space)).value_or(0), text.substr(space));
}

// Narrows the view to one group, and splits that by the next facet that is still open.
Html DrillDown(const View& view, const std::string& value) {
  const Facet& facet = view.by();
  const size_t place = &facet - kFacets.data();
  size_t next = (place + 1) % kFacets.size();
  while (next != place && view.Get(kFacets[next].parameter)) next = (next + 1) % kFacets.size();
  return Markup(R"(<a href="{}" title="{}">{}</a>)",
                view.With({{facet.parameter, value}, {"by", kFacets[next].parameter}}), value,
                Name(facet, value));
}

struct Row {
  Html name;
  const Group& group;
};

// The whole view first, unless it is one group.
std::vector<Row> Rows(const View& view, const Figures& figures) {
  std::vector<Row> rows;
  if (figures.groups.size() > 1)
    rows.push_back({Markup("<b>All {}s</b>", view.by().noun), figures.all});
  for (const Group& group : figures.groups) rows.push_back({DrillDown(view, group.value), group});
  return rows;
}

std::vector<Series> Daily(const Figures& figures, const Group& group,
                          std::vector<double> Timings::* values) {
  std::vector<Series> series;
  for (size_t colour = 0; colour < figures.backends.size(); ++colour) {
    const auto found = group.timings.find(figures.backends[colour]);
    if (found != group.timings.end())
      series.push_back({found->first, colour, found->second.*values});
  }
  return series;
}

Html BackendShares(const Figures& figures, BatchesBy backends) {
  std::vector<Datum> parts;
  for (const std::string& backend : figures.backends) {
    parts.push_back({backend, parts.size(), static_cast<double>(backends[backend])});
    backends.erase(backend);
  }
  parts.push_back({kOtherBackends, kGrey, static_cast<double>(Total(backends))});
  return ShareBar(parts);
}

Html LeftOut(const View& view, const Figures& figures) {
  Html html;
  if (figures.cut) {
    html.Add(
        R"(<p class="muted">This view has too many combinations, and the rarest are not counted.</p>)");
  }
  if (figures.left_out.empty()) return html;
  const std::vector<std::string> values = Ranked(figures.left_out);
  Html links;
  for (size_t i = 0; i < std::min(values.size(), kMostLinks); ++i)
    links += DrillDown(view, values[i]);
  if (values.size() > kMostLinks)
    links.Add("<span>and {} more</span>", Grouped(values.size() - kMostLinks));
  const double share = static_cast<double>(Total(figures.left_out)) /
                       static_cast<double>(Total(figures.all.backends));
  return html.Add(
      R"(<details id="left-out"><summary class="muted">{} without a row, with {} of the batches</summary>)"
      R"(<div class="links">{}</div></details>)",
      Several(values.size(), view.by().noun), FormatShare(share), links);
}

Html ShareSection(const View& view, const Figures& figures) {
  Html rows;
  for (const auto& [name, group] : Rows(view, figures)) {
    rows.Add(R"(<tr><th>{}</th><td class="number">{}</td><td>{}</td></tr>)", name,
             Grouped(Total(group.backends)), BackendShares(figures, group.backends));
  }
  std::vector<Series> daily = Daily(figures, figures.all, &Timings::daily_batches);
  if (figures.all.backends.size() > daily.size())
    daily.push_back({kOtherBackends, kGrey, figures.daily_other_batches});
  return Section(
      view, "share", "Backend share",
      "Share of batches. A batch that ran the model on two backends counts once for each.",
      Markup(
          R"(<div class="card pad">{}<div class="split"><table><thead><tr><th>{}</th>)"
          R"(<th class="number">Batches</th><th>Share</th></tr></thead><tbody>{}</tbody></table>)"
          R"(<figure><figcaption class="muted">All {}s, by day</figcaption>{}</figure></div>{}</div>)",
          Legend(daily), view.by().title, rows, view.by().noun,
          ShareColumns(DayLabels(view), daily), LeftOut(view, figures)));
}

Html LatencyCells(const Axis& axis, const Histogram& latency, size_t colour) {
  const std::array<Datum, 3> marks = {{{.name = "P50", .value = QuantileOf(latency, 0.5)},
                                       {.name = "P90", .value = QuantileOf(latency, 0.9)},
                                       {.name = "P99", .value = QuantileOf(latency, 0.99)}}};
  Html cells = Markup(R"(<td class="shape">{}</td>)",
                      Distribution(axis, latency, colour, marks, ShortMicros));
  for (const Datum& mark : marks) {
    cells.Add(R"(<td class="number">{}</td>)",
              axis.CanShow(mark.value) ? FormatMicros(mark.value) : "");
  }
  return cells;
}

Html LatencySection(const View& view, const Figures& figures) {
  const std::vector<Row> rows = Rows(view, figures);
  std::vector<double> ends;
  for (const Row& row : rows) {
    for (const auto& [backend, timings] : row.group.timings) {
      ends.insert(ends.end(),
                  {QuantileOf(timings.latency, 0.01), QuantileOf(timings.latency, 0.99)});
    }
  }
  const Axis axis = Axis::Log(ends);
  Html bodies;
  for (const auto& [name, group] : rows) {
    Html lines;
    for (const Series& series : Daily(figures, group, &Timings::daily_batches)) {
      const Timings& timings = group.timings.at(series.name);
      lines.Add(R"(<tr>{}<td class="backend">{}{}</td><td class="number batches">{}</td>{}</tr>)",
                lines.empty() ? Markup(R"(<th rowspan="{}">{}</th>)", group.timings.size(), name)
                              : Html(),
                Swatch(series.colour), Name(series.name), Grouped(timings.batches),
                LatencyCells(axis, timings.latency, series.colour));
    }
    bodies.Add("<tbody>{}</tbody>", lines);
  }
  return Section(
      view, "latency", "Latency",
      "Times of single runs, on a log axis. Each batch weighs the same, however many runs it has.",
      Markup(
          R"(<div class="card pad"><table><thead><tr><th>{}</th><th class="backend">Backend</th>)"
          R"(<th class="number batches">Batches</th><th class="shape">{}</th><th class="number">P50</th>)"
          R"(<th class="number">P90</th><th class="number">P99</th></tr></thead>{}</table></div>)",
          view.by().title, AxisLabels(axis, ShortMicros), bodies));
}

Html TrendSection(const View& view, const Figures& figures) {
  const std::vector<std::string> days = DayLabels(view);
  Html panels;
  for (const auto& [name, group] : Rows(view, figures)) {
    panels.Add("<figure><figcaption>{}</figcaption>{}</figure>", name,
               TrendLines(days, Daily(figures, group, &Timings::daily_medians), ShortMicros));
  }
  return Section(
      view, "trends", "Daily trend",
      "P50 of each day's batches, on a log axis for each panel. A day without a batch is a gap.",
      Markup(R"(<div class="card pad">{}<div class="panels">{}</div></div>)",
             Legend(Daily(figures, figures.all, &Timings::daily_medians)), panels));
}

}  // namespace

Html ChartSections(const View& view, const Figures& figures) {
  if (figures.groups.empty()) {
    return Markup(
        R"(<p id="share" class="card pad">No batch of the last {} has runs that match.</p>)",
        Several(view.days(), "day"));
  }
  return Markup("{}{}{}", ShareSection(view, figures), LatencySection(view, figures),
                TrendSection(view, figures));
}

}  // namespace seatrial
