#include "fleet/dashboard/figures.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/text.h"
#include "render/chart.h"

namespace seatrial {
namespace {

// A model keeps its colours from page to page, unless it has more backends than there are colours.
std::vector<std::string> ChartedBackends(const BatchesBy& of_model, const BatchesBy& in_view) {
  BatchesBy both = in_view;
  both.insert(of_model.begin(), of_model.end());
  std::vector<std::string> backends = Ranked(both.size() <= kColours ? both : in_view);
  backends.resize(std::min(backends.size(), kColours));
  std::ranges::sort(backends);
  return backends;
}

// Where a day falls in the window. A phone's clock may be ahead of the server's.
std::optional<size_t> StepOf(const std::string& day, const View& view) {
  const int64_t step = ParseInteger<int64_t>(day).value_or(-1) - view.first_day();
  if (step < 0 || step >= view.days()) return std::nullopt;
  return step;
}

// `row` is by backend and day, and perhaps more.
void AddDay(Group& group, const SummaryRow& row, const View& view) {
  Timings& timings = group.timings[row.values[0]];
  timings.batches += row.readings;
  timings.latency.Merge(row.latency);
  timings.daily_batches.resize(view.days(), NAN);
  timings.daily_medians.resize(view.days(), NAN);
  if (const auto step = StepOf(row.values[1], view)) {
    timings.daily_batches[*step] = static_cast<double>(row.readings);
    timings.daily_medians[*step] = QuantileOf(row.latency, 0.5);
  }
}

SummaryQuery QueryFor(const View& view) {
  SummaryQuery query{.since_day = view.first_day()};
  query.only[Dimension::kSimulated] = {view.simulated() ? "1" : "0"};
  query.only[Dimension::kName] = {view.Get("model").value_or("")};
  query.only[Dimension::kStage] = {view.Get("stage").value_or("")};
  for (const Facet& facet : kFacets) {
    if (const auto value = view.Get(facet.parameter)) query.only[facet.dimension] = {*value};
  }
  return query;
}

// `rows` are by backend and the view's facet.
void ChooseGroups(std::span<const SummaryRow> rows, const View& view, Figures& figures) {
  std::map<std::string, BatchesBy> backends;
  for (const SummaryRow& row : rows) {
    backends[row.values[1]][row.values[0]] = row.readings;
    figures.all.backends[row.values[0]] += row.readings;
    figures.left_out[row.values[1]] += row.readings;
  }
  for (const std::string& value : Ranked(figures.left_out)) {
    if (figures.groups.size() == Figures::kMostGroups) break;
    figures.groups.push_back({.value = value, .backends = backends[value]});
    figures.left_out.erase(value);
  }
  if (view.by().dimension == Dimension::kApi) {
    std::ranges::sort(figures.groups, std::greater(), [](const Group& group) {
      return ParseInteger<int>(group.value).value_or(0);
    });
  }
}

}  // namespace

std::vector<std::string> Ranked(const BatchesBy& batches) {
  std::vector<std::string> names;
  for (const auto& [name, count] : batches) names.push_back(name);
  std::ranges::stable_sort(names, std::greater(),
                           [&](const auto& name) { return batches.at(name); });
  return names;
}

uint64_t Total(const BatchesBy& batches) {
  uint64_t total = 0;
  for (const auto& [name, count] : batches) total += count;
  return total;
}

Result<Catalogs> ReadCatalogs(Store& store, const View& view) {
  const SummaryQuery query{
      .since_day = view.first_day(),
      .by = {Dimension::kSimulated, Dimension::kName, Dimension::kStage, Dimension::kBackend}};
  SEATRIAL_ASSIGN(const auto rows, store.Summarize(query));
  Catalogs catalogs;
  for (const SummaryRow& row : rows) {
    Catalog& catalog = row.values[0] == "1" ? catalogs.simulated : catalogs.real;
    const std::string& model = row.values[1];
    const uint64_t of_stage = catalog.stages[model][row.values[2]] += row.readings;
    catalog.models[model] = std::max(catalog.models[model], of_stage);
    catalog.backends[model][row.values[3]] += row.readings;
  }
  return catalogs;
}

Result<Figures> ReadFigures(Store& store, const View& view, const Catalog& catalog) {
  Figures figures;
  SummaryQuery query = QueryFor(view);
  const auto summarize = [&](std::vector<Dimension> by) {
    query.by = std::move(by);
    auto rows = store.Summarize(query);
    if (rows && rows->size() >= query.limit) figures.cut = true;
    return rows;
  };

  query.limit = 100'000;
  SEATRIAL_ASSIGN(auto rows, summarize({Dimension::kBackend, view.by().dimension}));
  if (rows.empty()) return figures;
  ChooseGroups(rows, view, figures);
  const auto of_model = catalog.backends.find(view.Get("model").value_or(""));
  figures.backends = ChartedBackends(
      of_model == catalog.backends.end() ? BatchesBy() : of_model->second, figures.all.backends);

  query.limit = 10'000;
  query.with_latency = true;
  SEATRIAL_ASSIGN(rows, summarize({Dimension::kBackend, Dimension::kDay}));
  figures.daily_other_batches.resize(view.days());
  for (const SummaryRow& row : rows) {
    if (std::ranges::binary_search(figures.backends, row.values[0])) {
      AddDay(figures.all, row, view);
    } else if (const auto step = StepOf(row.values[1], view)) {
      figures.daily_other_batches[*step] += static_cast<double>(row.readings);
    }
  }

  query.only[Dimension::kBackend] = figures.backends;
  auto& values = query.only[view.by().dimension] = {};
  for (const Group& group : figures.groups) values.push_back(group.value);
  SEATRIAL_ASSIGN(rows, summarize({Dimension::kBackend, Dimension::kDay, view.by().dimension}));
  for (const SummaryRow& row : rows) {
    const auto group = std::ranges::find(figures.groups, row.values[2], &Group::value);
    if (group != figures.groups.end()) AddDay(*group, row, view);
  }
  return figures;
}

double QuantileOf(const Histogram& histogram, double share) {
  double total = 0;
  for (const auto& [bucket, count] : histogram.buckets()) total += static_cast<double>(count);
  double below = 0;
  for (const auto& [bucket, count] : histogram.buckets()) {
    below += static_cast<double>(count);
    if (count > 0 && below >= share * total) return Histogram::ValueOf(bucket);
  }
  return NAN;
}

}  // namespace seatrial
