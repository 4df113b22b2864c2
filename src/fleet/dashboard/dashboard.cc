#include "fleet/dashboard/dashboard.h"

#include <algorithm>

#include "fleet/dashboard/parts.h"
#include "fleet/dashboard/styles.h"
#include "render/page.h"

namespace seatrial {
namespace {

// The busiest model, and its inference if it has any.
void SettleModel(View& view, const Catalog& catalog) {
  if (catalog.models.empty()) return;
  view.Default("model", Ranked(catalog.models).front());
  const auto stages = catalog.stages.find(*view.Get("model"));
  if (stages != catalog.stages.end() && !stages->second.contains("")) {
    view.Default("stage", Ranked(stages->second).front());
  }
}

Html FirstSteps(const View& view) {
  return Section(
      view, "empty", "No batches yet", "",
      Markup(
          R"(<div class="card pad">)"
          "<p>Findings and charts appear here once a device has sent telemetry. To send the first "
          "batch, run a model against this server's address:</p>"
          "<pre>seatrial run MODEL.tflite --state state --fleet URL</pre>"
          "<p>Or look around a simulated fleet, in a database of its own:</p>"
          "<pre>seatrial fleet simulate --db demo.db\nseatrial fleet serve --db "
          "demo.db</pre></div>"));
}

Html Contents(const Figures& figures) {
  Html links = Markup(R"(<a href="#findings">Findings</a><a href="#charts">Backends</a>)");
  if (!figures.groups.empty())
    links.Add(R"(<a href="#latency">Latency</a><a href="#trends">Trend</a>)");
  return Markup(R"(<nav>{}<a href="#policy">Policy</a></nav>)", links);
}

// `links` go in the bar at the top, which stays in sight with its label.
std::string Framed(const View& view, const Html& links, const Html& sections) {
  Html label;
  Html banner;
  if (view.simulated()) {
    label.Add(R"(<span class="badge">Simulated</span>)");
    banner.Add(R"(<p id="simulated"><b>Simulated data.</b> The telemetry on this page was made up )"
               "by <code>seatrial fleet simulate</code>. None of it was measured on a phone.</p>");
  }
  const Html body =
      Markup(R"(<header id="top"><div><h1>seatrial <span class="muted">fleet</span></h1>{}{})"
             R"(<time class="muted">{}</time></div></header><main>{}{}</main>)",
             label, links, FormatTime(view.now(), "%Y-%m-%d %H:%M UTC"), banner, sections);
  return Page(view.simulated() ? "seatrial fleet (simulated)" : "seatrial fleet", kDashboardStyles,
              body);
}

}  // namespace

Result<std::string> DashboardHtml(Store& store, const Findings& findings,
                                  const std::map<std::string, std::string>& query, int64_t now) {
  SEATRIAL_ASSIGN(View view, View::Parse(query, now));
  // Beyond the window too, to tell an empty database from a quiet week.
  SEATRIAL_ASSIGN(const std::vector<Reach> reach, store.PolicyReach(0));
  SEATRIAL_ASSIGN(const auto published, store.LatestPolicy());
  const bool real = std::ranges::count(reach, false, &Reach::simulated) > 0;
  const bool simulated = std::ranges::count(reach, true, &Reach::simulated) > 0;
  view.Default("data", simulated && !real ? "simulated" : "real");
  if (reach.empty())
    return Framed(view, {}, FirstSteps(view) += PolicySection(view, reach, published));

  SEATRIAL_ASSIGN(const Catalogs catalogs, ReadCatalogs(store, view));
  const Catalog& catalog = view.simulated() ? catalogs.simulated : catalogs.real;
  SettleModel(view, catalog);
  SEATRIAL_ASSIGN(const Figures figures, ReadFigures(store, view, catalog));
  const bool both = view.simulated() ? real : simulated;
  Html links = Contents(figures);
  if (both) {
    const std::string other = view.simulated() ? "real" : "simulated";
    links.Add(R"(<a href="{}">Show {} data</a>)", Link({{"data", other}}, ""), other);
  }
  return Framed(view, links,
                Markup("{}{}{}{}", FindingsSection(view, findings, both), Controls(view, catalog),
                       ChartSections(view, figures), PolicySection(view, reach, published)));
}

}  // namespace seatrial
