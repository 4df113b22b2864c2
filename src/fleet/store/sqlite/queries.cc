#include "fleet/store/sqlite/queries.h"

#include <algorithm>

#include "fleet/store/sqlite/schema.h"
#include "fleet/store/sqlite/totals.h"

namespace seatrial::sqlite {
namespace {

// From a row of `stints`.
Stint StintOf(const Row& row) {
  Stint stint{.key = row.Integer(1), .first = row.Integer(2), .last = row.Integer(3)};
  int column = 4;
  for (std::optional<float>& mean : stint.log_medians) {
    if (const double count = row.Real(column + 1); count > 0)
      mean = static_cast<float>(row.Real(column) / count / kLogUnits);
    column += 2;
  }
  for (std::optional<int64_t>& first : stint.mishaps) {
    if (row.Has(column)) first = row.Integer(column);
    ++column;
  }
  return stint;
}

// The keys that a query admits, each with its group apart from the day.
struct Grouping {
  std::vector<std::vector<std::string>> values;
  std::unordered_map<KeyId, size_t> group_of;
};

Result<Grouping> GroupKeys(Connection& db, const SummaryQuery& query) {
  // In the order of Dimension.
  SEATRIAL_ASSIGN(Statement keys, db.Prepare("SELECT name, backend, stage, soc, device, api, "
                                             "simulated, '', id FROM keys"));
  Grouping grouping;
  std::map<std::vector<std::string>, size_t> known;
  SEATRIAL_TRY(keys.Run([&](const Row& row) {
    const auto text = [&](Dimension dimension) { return row.Text(static_cast<int>(dimension)); };
    for (const auto& [dimension, wanted] : query.only) {
      if (std::ranges::find(wanted, text(dimension)) == wanted.end()) return;
    }
    std::vector<std::string> values;
    for (const Dimension dimension : query.by) values.emplace_back(text(dimension));
    const auto [entry, first] = known.try_emplace(values, known.size());
    if (first) grouping.values.push_back(std::move(values));
    grouping.group_of.emplace(row.Integer(8), entry->second);
  }));
  return grouping;
}

}  // namespace

Result<std::unordered_map<KeyId, FleetKey>> ReadKeys(Connection& db) {
  SEATRIAL_ASSIGN(
      Statement select,
      db.Prepare("SELECT id, name, model, variant, runtime, backend, stage, soc, "
                 "manufacturer, device, api, fingerprint, driver, simulated FROM keys"));
  std::unordered_map<KeyId, FleetKey> keys;
  SEATRIAL_TRY(select.Run([&](const Row& row) {
    const auto text = [&](int column) { return std::string(row.Text(column)); };
    keys[row.Integer(0)] = {.name = text(1),
                            .model = text(2),
                            .variant = static_cast<int>(row.Integer(3)),
                            .runtime = text(4),
                            .backend = text(5),
                            .stage = text(6),
                            .soc = text(7),
                            .manufacturer = text(8),
                            .device = text(9),
                            .api = static_cast<int>(row.Integer(10)),
                            .fingerprint = text(11),
                            .driver = text(12),
                            .simulated = row.Integer(13) != 0};
  }));
  return keys;
}

Result<> ReadInstalls(Connection& db, int64_t since_day,
                      const std::function<void(std::span<const Stint>)>& visit) {
  SEATRIAL_ASSIGN(Statement select,
                  db.Prepare("SELECT * FROM stints WHERE last / ? >= ? ORDER BY install"));
  std::string install;
  std::vector<Stint> stints;
  const auto finish_install = [&] {
    if (!stints.empty()) visit(stints);
    stints.clear();
  };
  SEATRIAL_TRY(select.Bind(kSecondsInDay, since_day).Run([&](const Row& row) {
    if (const std::string_view owner = row.Text(0); owner != install) {
      finish_install();
      install = owner;
    }
    stints.push_back(StintOf(row));
  }));
  finish_install();
  return {};
}

// Grouped here, in one pass: GROUP BY would sort every histogram through a temporary file.
Result<std::vector<SummaryRow>> ReadSummary(Connection& db, const SummaryQuery& query) {
  if (query.only.contains(Dimension::kDay)) return BadInput("a summary cannot filter by day");
  SEATRIAL_TRY(db.Execute("BEGIN"));
  SEATRIAL_ASSIGN(const Grouping grouping, GroupKeys(db, query));
  SEATRIAL_ASSIGN(Statement select, db.Prepare("SELECT day, key, readings, runs, latency "
                                               "FROM totals WHERE day >= ?"));
  const bool by_day = std::ranges::find(query.by, Dimension::kDay) != query.by.end();
  using Place = std::pair<int64_t, size_t>;  // The day and the group.
  std::map<Place, Totals> sums;
  SEATRIAL_TRY(select.Bind(query.since_day).Run([&](const Row& row) {
    const auto group = grouping.group_of.find(row.Integer(1));
    if (group == grouping.group_of.end()) return;
    sums[{by_day ? row.Integer(0) : 0, group->second}].Add(
        row.Integer(2), row.Integer(3), query.with_latency ? row.Blob(4) : ByteView());
  }));
  SEATRIAL_TRY(db.Execute("COMMIT"));

  std::vector<const std::pair<const Place, Totals>*> ranked;
  for (const auto& sum : sums) ranked.push_back(&sum);
  std::ranges::stable_sort(ranked, std::greater(),
                           [](auto* sum) { return sum->second.readings(); });
  ranked.resize(std::min(ranked.size(), query.limit));
  std::vector<SummaryRow> rows;
  for (const auto* sum : ranked) {
    const auto& [place, totals] = *sum;
    rows.push_back(
        {grouping.values[place.second], totals.readings(), totals.runs(), totals.Latency()});
    for (size_t i = 0; i < query.by.size(); ++i) {
      if (query.by[i] == Dimension::kDay) rows.back().values[i] = std::to_string(place.first);
    }
  }
  return rows;
}

Result<std::vector<Reach>> ReadReach(Connection& db, int64_t since_day) {
  SEATRIAL_ASSIGN(Statement select, db.Prepare(R"(
    SELECT day, policy, simulated, batches
    FROM (SELECT * FROM reach WHERE day >= ? ORDER BY batches DESC, day DESC LIMIT 10000)
    ORDER BY day, policy, simulated)"));
  std::vector<Reach> reach;
  SEATRIAL_TRY(select.Bind(since_day).Run([&](const Row& row) {
    reach.push_back({row.Integer(0), row.Integer(1), row.Integer(2) != 0,
                     static_cast<uint64_t>(row.Integer(3))});
  }));
  return reach;
}

Result<std::optional<PublishedPolicy>> ReadLatestPolicy(Connection& db) {
  SEATRIAL_ASSIGN(Statement select,
                  db.Prepare("SELECT version, file FROM policies ORDER BY version DESC LIMIT 1"));
  std::optional<PublishedPolicy> latest;
  SEATRIAL_TRY(select.Run(
      [&](const Row& row) { latest = PublishedPolicy{row.Integer(0), std::string(row.Text(1))}; }));
  return latest;
}

}  // namespace seatrial::sqlite
