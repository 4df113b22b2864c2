#include "fleet/store/sqlite/appender.h"

#include <cmath>
#include <map>
#include <tuple>

#include "fleet/store/sqlite/schema.h"

namespace seatrial::sqlite {
namespace {

// SQLite's `+` goes over to floating point rather than overflow. min() of a NULL is NULL.
constexpr std::string_view kAddToStint = R"(
INSERT INTO stints VALUES (?1, ?2, ?3, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11,
                           ?12, ?13, ?14, ?15, ?16, ?17)
ON CONFLICT (install, key) DO UPDATE SET
  first = min(first, ?3), last = max(last, ?3),
  latency = latency + ?4, latencies = latencies + ?5,
  cold_start = cold_start + ?6, cold_starts = cold_starts + ?7,
  control = control + ?8, controls = controls + ?9,
  probe = probe + ?10, probes = probes + ?11,
  init_failure = coalesce(min(init_failure, ?12), init_failure, ?12),
  run_failure = coalesce(min(run_failure, ?13), run_failure, ?13),
  wrong_output = coalesce(min(wrong_output, ?14), wrong_output, ?14),
  crash = coalesce(min(crash, ?15), crash, ?15),
  hang = coalesce(min(hang, ?16), hang, ?16),
  leak = coalesce(min(leak, ?17), leak, ?17))";
static_assert(kTimedCount == 4 && kMishapCount == 6, "each has its columns in `stints`");

ByteView BytesOf(const Id128& id) { return std::as_bytes(std::span(id)); }

}  // namespace

Result<Appender> Appender::On(Connection& db) {
  Appender made;
  SEATRIAL_ASSIGN(made.add_batch_, db.Prepare("INSERT OR IGNORE INTO batches VALUES (?, ?)"));
  SEATRIAL_ASSIGN(made.add_to_stint_, db.Prepare(kAddToStint));
  SEATRIAL_ASSIGN(made.read_key_, db.Prepare("SELECT 1 FROM keys WHERE id = ? AND last_day >= ?"));
  SEATRIAL_ASSIGN(
      made.write_key_,
      db.Prepare("REPLACE INTO keys VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"));
  SEATRIAL_ASSIGN(made.read_totals_, db.Prepare("SELECT readings, runs, latency FROM totals "
                                                "WHERE day = ? AND key = ?"));
  SEATRIAL_ASSIGN(made.write_totals_, db.Prepare("REPLACE INTO totals VALUES (?, ?, ?, ?, ?)"));
  SEATRIAL_ASSIGN(made.add_to_reach_, db.Prepare("INSERT INTO reach VALUES (?1, ?2, ?3, ?4) "
                                                 "ON CONFLICT (day, policy, simulated) DO UPDATE "
                                                 "SET batches = batches + ?4"));
  return made;
}

Result<> Appender::Append(std::span<const Record> records) {
  std::map<std::pair<int64_t, KeyId>, Totals> totals;
  std::map<std::tuple<int64_t, int64_t, bool>, int64_t> reach;
  for (const Record& record : records) {
    const int64_t day = DayOf(record.opened);
    SEATRIAL_TRY(add_batch_.Bind(day, BytesOf(record.batch)).Run());
    if (add_batch_.changes() == 0) continue;
    ++reach[{day, record.policy, record.simulated}];
    for (const Reading& reading : record.readings) {
      const auto [entry, first] = totals.try_emplace({day, reading.id});
      if (first) SEATRIAL_TRY(KeepKey(reading, day));
      if (reading.runs > 0) entry->second.Add(reading);
      if (reading.key.stage.empty()) SEATRIAL_TRY(AddToStint(record, reading));
    }
  }
  for (auto& [place, added] : totals) {
    if (added.readings() > 0) SEATRIAL_TRY(AddToTotals(place.first, place.second, added));
  }
  for (const auto& [place, batches] : reach) {
    const auto& [day, policy, simulated] = place;
    SEATRIAL_TRY(add_to_reach_.Bind(day, policy, simulated, batches).Run());
  }
  return {};
}

Result<> Appender::AddToStint(const Record& record, const Reading& reading) {
  add_to_stint_.Bind(BytesOf(record.install), reading.id, record.opened);
  for (const std::optional<float>& log_median : reading.log_medians)
    add_to_stint_.Bind(std::llround(log_median.value_or(0) * kLogUnits), log_median.has_value());
  for (const bool happened : reading.mishaps)
    add_to_stint_.Bind(happened ? std::optional(record.opened) : std::nullopt);
  return add_to_stint_.Run();
}

Result<> Appender::KeepKey(const Reading& reading, int64_t day) {
  bool kept = false;
  SEATRIAL_TRY(read_key_.Bind(reading.id, day).Run([&](const Row&) { kept = true; }));
  if (kept) return {};
  const FleetKey& key = reading.key;
  return write_key_
      .Bind(reading.id, day, key.name, key.model, key.variant, key.runtime, key.backend, key.stage,
            key.soc, key.manufacturer, key.device, key.api, key.fingerprint, key.driver,
            key.simulated)
      .Run();
}

Result<> Appender::AddToTotals(int64_t day, KeyId key, Totals& added) {
  SEATRIAL_TRY(read_totals_.Bind(day, key).Run(
      [&](const Row& row) { added.Add(row.Integer(0), row.Integer(1), row.Blob(2)); }));
  const Bytes latency = added.PackLatency();
  return write_totals_.Bind(day, key, added.readings(), added.runs(), latency).Run();
}

}  // namespace seatrial::sqlite
