#include <algorithm>
#include <array>

#include "base/text.h"
#include "fleet/dashboard/parts.h"
#include "render/chart.h"
#include "rules/policy_yaml.h"

namespace seatrial {
namespace {

constexpr size_t kMostShown = 50;
constexpr size_t kMostUnfolded = 2;
constexpr size_t kMostListed = 4;
constexpr size_t kControlColour = 0;
constexpr size_t kAlarmColour = 5;

std::string PercentTick(double shift) { return shift == 0 ? "0" : Format("{:+g}%", shift * 100); }
std::string PointsTick(double shift) { return shift == 0 ? "0" : Format("{:+g}", shift * 100); }

// The backend's shift over the CPU's, on one axis.
Html Shifts(const Finding& finding) {
  std::vector<double> ends;
  for (const Shift& shift : {finding.shift, finding.cpu.value_or(Shift())}) {
    ends.insert(ends.end(), {shift.interval.low, shift.size, shift.interval.high});
  }
  const Axis axis = Axis::Linear(ends);
  const auto row = [&](const Html& name, const Shift& shift, size_t colour) {
    const std::string text = FormatShift(finding.measure, shift);
    return Markup(R"(<dt>{}</dt><dd class="shift">{}<span>{}</span></dd>)", name,
                  IntervalBar(axis, {text, colour, shift.size}, shift.interval), text);
  };
  Html rows = row(Markup("This backend"), finding.shift, kAlarmColour);
  if (finding.cpu) rows += row(Markup("CPU control"), *finding.cpu, kControlColour);
  rows.Add(R"(<dt></dt><dd class="shift">{}<span class="muted">95% interval</span></dd>)",
           AxisLabels(axis, IsTime(finding.measure) ? PercentTick : PointsTick));
  if (finding.cpu) return rows;
  return rows.Add(R"(<dt>CPU control</dt><dd class="muted">{}</dd>)",
                  IsTime(finding.measure) ? "none" : "none: only times have one");
}

Html List(std::span<const std::string> texts) {
  if (texts.empty()) return Name("");
  Html items;
  for (const std::string& text : texts.first(std::min(texts.size(), kMostListed))) {
    items.Add("<li>{}</li>", Name(text));
  }
  if (texts.size() > kMostListed) {
    items.Add(R"(<li class="muted">and {} more</li>)", Grouped(texts.size() - kMostListed));
  }
  return Markup(R"(<ul class="values">{}</ul>)", items);
}

Html Facts(const View& view, const Finding& finding) {
  Html facts = Shifts(finding);
  facts.Add("<dt>Went from</dt><dd>{}{}</dd>", FormatLevels(finding),
            IsTime(finding.measure) ? " on the median install" : "");
  facts.Add("<dt>Installs</dt><dd>{} compared, {} affected{}</dd>", Grouped(finding.shift.installs),
            Grouped(finding.installs_affected),
            finding.cpu ? Format(", {} in the control", Grouped(finding.cpu->installs)) : "");
  facts.Add("<dt>Devices</dt><dd>{}</dd>", List(finding.devices));
  facts.Add("<dt>From {}</dt><dd><code>{}</code></dd>", NameOf(finding.change), List(finding.from));
  facts.Add("<dt>To {}</dt><dd><code>{}</code></dd>", NameOf(finding.change), List(finding.to));
  if (!finding.note.empty()) facts.Add("<dt>Note</dt><dd>{}</dd>", finding.note);
  const Link charts =
      view.With({{"model", finding.model},
                 {"stage", finding.measure == Measure::kColdStart ? "cold_start" : ""},
                 {"soc", finding.soc},
                 {"device", {}},
                 {"api", {}},
                 {"by", "device"}});
  return Markup(R"(<dl>{}<dt>Charts</dt><dd><a href="{}">{} on {}, by device</a></dd></dl>)", facts,
                charts, Name(finding.model), Name(finding.soc));
}

Html Card(const View& view, const Finding& finding, bool unfolded) {
  Html body = Facts(view, finding);
  if (finding.rule) {
    body.Add(R"(<div><p><b>Drafted rule.</b> <span class="muted">It does nothing until a person )"
             "reviews it, signs it with <code>seatrial policy sign</code> and publishes it.</span>"
             "</p><pre>{}</pre></div>",
             Lines(RulesYaml({&*finding.rule, 1})));
  }
  const Html inside = Markup(
      R"(<summary><h3>{}</h3><span class="muted">{} · {} affected</span></summary><div>{}</div>)",
      Headline(finding), Name(finding.model), Several(finding.installs_affected, "install"), body);
  return unfolded ? Markup(R"(<details class="card finding" open>{}</details>)", inside)
                  : Markup(R"(<details class="card finding">{}</details>)", inside);
}

size_t CountIn(const View& view, std::span<const Finding> findings) {
  return std::ranges::count(findings, view.simulated(), &Finding::simulated);
}

Html Cards(const View& view, std::span<const Finding> findings, size_t unfolded) {
  Html cards;
  size_t count = 0;
  for (const Finding& finding : findings) {
    if (finding.simulated != view.simulated() || ++count > kMostShown) continue;
    cards += Card(view, finding, count <= unfolded);
  }
  if (count > kMostShown) {
    cards.Add(R"(<p class="muted">{} more are left out. <code>seatrial fleet regressions</code> )"
              "lists them all.</p>",
              Grouped(count - kMostShown));
  }
  return cards;
}

// The finder's totals are of the whole database, so they would mix the two kinds of data.
std::string Coverage(const Findings& findings, bool both) {
  std::string text =
      "Each install is compared with itself across a change of OS build, driver, model or runtime.";
  if (both)
    return text +
           " Totals are left out, since the database holds both real and simulated installs.";
  return text + Format(" {} among {}; {} had too few installs to tell.",
                       Several(findings.comparisons, "comparison"),
                       Several(findings.installs, "install"), Several(findings.too_few, "change"));
}

}  // namespace

Html FindingsSection(const View& view, const Findings& findings, bool both) {
  const size_t count = CountIn(view, findings.findings);
  Html body = Cards(view, findings.findings, kMostUnfolded);
  if (count == 0) {
    body.Add(R"(<p class="card pad">{}</p>)",
             findings.comparisons == 0 ? "Nothing could be compared yet."
                                       : "No regression that calls for a rule was found.");
  }
  if (const size_t others = findings.findings.size() - count; others > 0) {
    const std::string kind = view.simulated() ? "real" : "simulated";
    body.Add(R"(<p><a href="{}">{} in the {} data</a></p>)", Link({{"data", kind}}, ""),
             Several(others, "finding"), kind);
  }
  if (const size_t notices = CountIn(view, findings.notices); notices > 0) {
    body.Add(
        R"(<details id="notices"><summary>{} <span class="muted">that got worse but call{} for no )"
        "rule</span></summary>{}</details>",
        Several(notices, "notice"), notices == 1 ? "s" : "", Cards(view, findings.notices, 0));
  }
  return Section(view, "findings", count == 0 ? "No findings" : Several(count, "finding"),
                 Coverage(findings, both), body);
}

}  // namespace seatrial
