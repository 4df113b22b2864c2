#include "fleet/store/clickhouse/schema.h"

#include <map>
#include <vector>

#include "base/text.h"

namespace seatrial::clickhouse {
namespace {

constexpr uint32_t kFormat = 1;
// A view of constants, which unlike a table with a row comes to be in one step.
constexpr std::string_view kFormatView = "seatrial_format";

constexpr auto kReadingColumns = std::to_array<Column>({
    {"day", "Int32"},
    {"install", "FixedString(16)"},
    {"batch", "FixedString(16)"},
    {"opened", "Int64"},
    {"policy", "Int64"},
    {"batch_simulated", "UInt8"},
    {"leads_batch", "UInt8"},
    {"key_id", "Int64"},
    {"name", "String"},
    {"backend", "String"},
    {"stage", "String"},
    {"soc", "String"},
    {"device", "String"},
    {"api", "Int32"},
    {"simulated", "UInt8"},
    {"log_latency", "Nullable(Float32)"},
    {"log_cold_start", "Nullable(Float32)"},
    {"log_control", "Nullable(Float32)"},
    {"log_probe", "Nullable(Float32)"},
    {"init_failure", "UInt8"},
    {"run_failure", "UInt8"},
    {"wrong_output", "UInt8"},
    {"crash", "UInt8"},
    {"hang", "UInt8"},
    {"leak", "UInt8"},
    {"runs", "UInt64"},
    {"buckets", "Array(Int16)"},
    {"weights", "Array(UInt16)"},
});
static_assert(kTimedCount == 4 && kMishapCount == 6 && Reading::kWeight <= UINT16_MAX);

constexpr auto kKeyColumns = std::to_array<Column>({
    {"day", "Int32"},
    {"key_id", "Int64"},
    {"name", "String"},
    {"model", "String"},
    {"variant", "Int32"},
    {"runtime", "String"},
    {"backend", "String"},
    {"stage", "String"},
    {"soc", "String"},
    {"manufacturer", "String"},
    {"device", "String"},
    {"api", "Int32"},
    {"fingerprint", "String"},
    {"driver", "String"},
    {"simulated", "UInt8"},
});

constexpr auto kPolicyColumns = std::to_array<Column>({{"version", "Int64"}, {"text", "String"}});

constexpr auto kTables = std::to_array<const Table*>({&kReadings, &kKeys, &kPolicies});

// Each column's type, by table and then name.
using Catalog = std::map<std::string, std::map<std::string, std::string>, std::less<>>;

std::string Qualified(const Address& address, std::string_view table) {
  return Format("`{}`.`{}`", address.database, table);
}

std::string DistributedName(const Table& table) { return Format("all_{}", table.name); }

Result<Catalog> ReadCatalog(const Host& host, const Address& address) {
  Catalog catalog;
  SEATRIAL_TRY(host.Select(
      "`table`, name, type FROM system.columns WHERE database = " + Quote(address.database),
      EachRow<std::string, std::string, std::string>(
          [&](const std::string& table, const std::string& column, std::string type) {
            catalog[table][column] = std::move(type);
          })));
  return catalog;
}

// A host that is left out would get no tables, no policy and no retention.
Result<> CheckCluster(const Host& host, const Address& address) {
  uint64_t size = 0;
  SEATRIAL_TRY(host.Select("count() FROM system.clusters WHERE cluster = " + Quote(address.cluster),
                           EachRow<uint64_t>([&](uint64_t count) { size = count; })));
  if (size == 0)
    return BadInput("{} has no cluster {} in its remote_servers", host.name(), address.cluster);
  if (size > address.hosts.size()) {
    return BadInput("cluster {} has {} hosts, and the URL must list them all", address.cluster,
                    size);
  }
  return {};
}

Result<> CheckFormat(const Host& host, const Address& address, std::string_view place) {
  const std::string view = Qualified(address, kFormatView);
  uint32_t format = 0;
  SEATRIAL_TRY(host.Select("toUInt32(version) FROM " + view,
                           EachRow<uint32_t>([&](uint32_t version) { format = version; })));
  if (format != kFormat)
    return BadInput("{} has format {}, and this seatrial knows format {}", place, format, kFormat);

  // One shard, opened on its own, would pass for the whole fleet.
  std::string cluster;
  SEATRIAL_TRY(host.Select("cluster FROM " + view, EachRow<std::string>([&](std::string name) {
                             cluster = std::move(name);
                           })));
  if (cluster == address.cluster) return {};
  if (cluster.empty()) return BadInput("{} was made without a cluster", place);
  return BadInput("{} is a part of the cluster {}; list its hosts and name it", place,
                  Quote(cluster));
}

// Tables that an operator made beforehand may have any engine, but must have our columns.
Result<> CheckUnclaimed(Catalog catalog, std::string_view place) {
  for (const Table* table : kTables) {
    for (const std::string& name : {std::string(table->name), DistributedName(*table)}) {
      auto found = catalog.extract(name);
      if (!found) continue;
      for (const auto& [column, type] : table->columns) {
        if (found.mapped()[std::string(column)] != type)
          return BadInput("{} has a table {} without the column {} {}", place, name, column, type);
      }
    }
  }
  if (catalog.empty()) return {};
  return BadInput("{} is not a fleet database: it has the table {}", place,
                  Quote(catalog.begin()->first));
}

Result<> Claim(const Host& host, const Address& address) {
  SEATRIAL_TRY(host.Execute(Format("CREATE DATABASE IF NOT EXISTS `{}`", address.database)));
  return host.Execute(Format("CREATE VIEW IF NOT EXISTS {} AS SELECT {} AS version, {} AS cluster",
                             Qualified(address, kFormatView), kFormat, Quote(address.cluster)));
}

Result<> CreateMissing(const Host& host, const Address& address, const Catalog& catalog,
                       const Table& table) {
  std::vector<std::string> columns;
  for (const auto& [name, type] : table.columns) columns.push_back(Format("{} {}", name, type));
  const auto create = [&](std::string_view name, std::string_view engine) -> Result<> {
    if (catalog.contains(name)) return {};
    return host.Execute(Format("CREATE TABLE IF NOT EXISTS {} ({}) ENGINE = {}",
                               Qualified(address, name), Join(columns, ", "), engine));
  };
  SEATRIAL_TRY(create(table.name, Format("ReplacingMergeTree {}", table.layout)));
  if (address.cluster.empty() || table.sharded_by.empty()) return {};
  return create(DistributedName(table),
                Format("Distributed({}, {}, {}, cityHash64({}))", Quote(address.cluster),
                       Quote(address.database), Quote(table.name), table.sharded_by));
}

}  // namespace

// A retried batch has the same install and day, so its rows meet their twins in one partition of
// one shard. The key implies `soc` and `device`; they lead so that like rows compress together.
constinit const Table kReadings = {
    .name = "readings",
    .columns = kReadingColumns,
    .layout = "PARTITION BY day ORDER BY (soc, device, install, batch, key_id)",
    .sharded_by = "install"};
// A row for each day on which a key was used, so that it leaves with its last readings.
constinit const Table kKeys = {.name = "keys",
                               .columns = kKeyColumns,
                               .layout = "PARTITION BY day ORDER BY key_id",
                               .sharded_by = "key_id"};
constinit const Table kPolicies = {
    .name = "policies", .columns = kPolicyColumns, .layout = "ORDER BY (version, text)"};

std::string Table::Local(const Address& address) const { return Qualified(address, name); }

std::string Table::Whole(const Address& address) const {
  return address.cluster.empty() ? Local(address) : Qualified(address, DistributedName(*this));
}

std::string Table::ColumnList() const {
  std::vector<std::string> names;
  for (const Column& column : columns) names.emplace_back(column.name);
  return Format("({})", Join(names, ", "));
}

void WriteReadings(const Record& record, RowWriter& rows) {
  for (const Reading& reading : record.readings) {
    std::vector<int16_t> buckets;
    std::vector<uint16_t> weights;
    for (const auto& [bucket, weight] : reading.latency.buckets()) {
      buckets.push_back(static_cast<int16_t>(bucket));
      weights.push_back(static_cast<uint16_t>(weight));
    }
    const FleetKey& key = reading.key;
    rows.Write(static_cast<int32_t>(DayOf(record.opened)), record.install, record.batch,
               record.opened, record.policy, record.simulated, &reading == record.readings.data(),
               reading.id, key.name, key.backend, key.stage, key.soc, key.device, key.api,
               key.simulated, reading.log_medians, reading.mishaps, reading.runs, buckets, weights);
  }
}

void WriteKey(int64_t day, const Reading& reading, RowWriter& rows) {
  const FleetKey& key = reading.key;
  rows.Write(static_cast<int32_t>(day), reading.id, key.name, key.model, key.variant, key.runtime,
             key.backend, key.stage, key.soc, key.manufacturer, key.device, key.api,
             key.fingerprint, key.driver, key.simulated);
}

Result<> Prepare(const Host& host, const Address& address, IfMissing if_missing) {
  const std::string place = Format("the database {} at {}", address.database, host.name());
  if (!address.cluster.empty()) SEATRIAL_TRY(CheckCluster(host, address));
  SEATRIAL_ASSIGN(const Catalog catalog, ReadCatalog(host, address));
  if (!catalog.contains(kFormatView)) {
    SEATRIAL_TRY(CheckUnclaimed(catalog, place));
    if (if_missing == IfMissing::kFail) return BadInput("{} does not exist", place);
    SEATRIAL_TRY(Claim(host, address));
  }
  SEATRIAL_TRY(CheckFormat(host, address, place));
  if (if_missing == IfMissing::kFail) return {};
  for (const Table* table : kTables) SEATRIAL_TRY(CreateMissing(host, address, catalog, *table));
  return {};
}

}  // namespace seatrial::clickhouse
