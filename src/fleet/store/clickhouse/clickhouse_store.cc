#include "fleet/store/clickhouse/clickhouse_store.h"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "base/text.h"
#include "fleet/store/clickhouse/cluster.h"
#include "fleet/store/clickhouse/queries.h"
#include "fleet/store/clickhouse/schema.h"

namespace seatrial::clickhouse {
namespace {

// Current releases refuse an insert into more than 100 partitions.
constexpr int64_t kDaysInInsert = 100;

// The text settles a tie between two servers that publish one version at the same moment.
using PolicyRow = std::pair<int64_t, std::string>;

struct Insertion {
  RowWriter keys;
  RowWriter readings;
};

Result<> DropDaysBefore(const Host& host, const Address& address, const Table& table, int64_t day) {
  std::vector<int64_t> days;
  SEATRIAL_TRY(host.Select(Format("toInt64(partition) AS day FROM system.parts "
                                  "WHERE database = {} AND `table` = {} AND active GROUP BY day",
                                  Quote(address.database), Quote(table.name)),
                           EachRow<int64_t>([&](int64_t held) {
                             if (held < day) days.push_back(held);
                           })));
  for (const int64_t old : days)
    SEATRIAL_TRY(
        host.Execute(Format("ALTER TABLE {} DROP PARTITION {}", table.Local(address), old)));
  return {};
}

class ClickHouseStore final : public Store {
 public:
  ClickHouseStore(Address address, const std::string& password, IfMissing if_missing)
      : cluster_(std::move(address), password, if_missing),
        readings_(kReadings.Whole(cluster_.address())),
        keys_(kKeys.Whole(cluster_.address())),
        policies_(kPolicies.Local(cluster_.address())) {}

  Result<> Open() { return cluster_.Open(); }

  Result<> Append(std::span<const Record> records) override {
    if (records.empty()) return {};
    std::map<int64_t, Insertion> insertions;
    std::set<std::pair<int64_t, KeyId>> written;
    for (const Record& record : records) {
      const int64_t day = DayOf(record.opened);
      Insertion& insertion = insertions[day / kDaysInInsert];
      WriteReadings(record, insertion.readings);
      for (const Reading& reading : record.readings) {
        if (written.emplace(day, reading.id).second) WriteKey(day, reading, insertion.keys);
      }
    }
    // Keys go in first and out last, so that no reading is without its key.
    return cluster_.OnAny([&](const Host& host) -> Result<> {
      for (const auto& [span, insertion] : insertions) {
        SEATRIAL_TRY(host.Insert(keys_ + kKeys.ColumnList(), insertion.keys));
        SEATRIAL_TRY(host.Insert(readings_ + kReadings.ColumnList(), insertion.readings));
      }
      return {};
    });
  }

  Result<std::unordered_map<KeyId, FleetKey>> Keys() override {
    std::unordered_map<KeyId, FleetKey> keys;
    SEATRIAL_TRY(Aggregate(KeysQuery(keys_, keys)));
    return keys;
  }

  Result<> ScanInstalls(int64_t since_day,
                        const std::function<void(std::span<const Stint>)>& visit) override {
    Id128 current{};
    std::vector<Stint> stints;
    const std::function gather = [&](const Id128& install, const Stint& stint) {
      if (install != current && !stints.empty()) {
        visit(stints);
        stints.clear();
      }
      current = install;
      stints.push_back(stint);
    };
    SEATRIAL_TRY(Aggregate(StintsQuery(readings_, since_day, gather)));
    if (!stints.empty()) visit(stints);
    return {};
  }

  Result<std::vector<SummaryRow>> Summarize(const SummaryQuery& query) override {
    std::vector<SummaryRow> rows;
    SEATRIAL_TRY(Aggregate(TotalsQuery(readings_, query, rows)));
    return rows;
  }

  Result<std::vector<Reach>> PolicyReach(int64_t since_day) override {
    std::vector<Reach> reach;
    SEATRIAL_TRY(Aggregate(ReachQuery(readings_, since_day, reach)));
    std::ranges::sort(
        reach, {}, [](const Reach& row) { return std::tie(row.day, row.policy, row.simulated); });
    return reach;
  }

  // Every host gets it, so that any one of them knows the latest. While one is down nothing is
  // written, or servers would hand out a policy that the host does not have when it returns.
  Result<> Publish(const PublishedPolicy& policy) override {
    SEATRIAL_TRY(cluster_.OnEvery(&Host::Ping));
    return cluster_.OnEvery(
        [&](const Host& host) { return WritePolicy(host, {policy.version, policy.text}); });
  }

  Result<std::optional<PublishedPolicy>> LatestPolicy() override {
    std::map<const Host*, std::optional<PolicyRow>> answers;
    std::optional<PolicyRow> latest;
    const Result<> asked = cluster_.OnEvery([&](const Host& host) -> Result<> {
      std::optional<PolicyRow> held;
      SEATRIAL_TRY(host.Select(
          Format("version, text FROM {} ORDER BY version DESC, text DESC LIMIT 1", policies_),
          EachRow<int64_t, std::string>([&](auto... row) { held.emplace(std::move(row)...); })));
      latest = std::max(latest, held);
      answers[&host] = std::move(held);
      return {};
    });
    // Hosts that have none may be new, so only all of them together can say that there is none.
    if (!latest) return asked.map([] { return std::optional<PublishedPolicy>(); });
    // A new host, or one that died during a publication, catches up.
    for (const auto& [host, held] : answers) {
      if (held != latest) std::ignore = WritePolicy(*host, *latest);
    }
    return PublishedPolicy{latest->first, latest->second};
  }

  Result<> ExpireBefore(int64_t day) override {
    for (const Table* table : {&kReadings, &kKeys}) {
      SEATRIAL_TRY(cluster_.OnEvery(
          [&](const Host& host) { return DropDaysBefore(host, cluster_.address(), *table, day); }));
    }
    return {};
  }

  // Reaches the table on every shard, and reads no partition of it.
  Result<> Ping() override {
    return cluster_.OnAny([&](const Host& host) {
      return host.Select(Format("count() FROM {} WHERE day < 0", readings_),
                         EachRow<uint64_t>([](uint64_t) {}));
    });
  }

 private:
  Result<> Aggregate(const Query& query) {
    return cluster_.OnAny(
        [&](const Host& host) { return host.Select(query.sql, query.handler, kAggregateTimeout); });
  }

  Result<> WritePolicy(const Host& host, const PolicyRow& policy) const {
    RowWriter row;
    row.Write(policy.first, policy.second);
    return host.Insert(policies_ + kPolicies.ColumnList(), row);
  }

  Cluster cluster_;
  std::string readings_;
  std::string keys_;
  std::string policies_;
};

}  // namespace
}  // namespace seatrial::clickhouse

namespace seatrial {

Result<std::unique_ptr<Store>> OpenClickHouseStore(const std::string& url, IfMissing if_missing) {
  SEATRIAL_ASSIGN(clickhouse::Address address, clickhouse::ParseAddress(url));
  const char* variable = std::getenv(clickhouse::kPasswordVariable);
  // A secret that was read from a file ends with a line break, which no header can carry.
  const std::string password(Trim(variable != nullptr ? variable : ""));
  if (std::ranges::any_of(password, [](unsigned char c) { return c < ' '; }))
    return BadInput("{} holds a control character", clickhouse::kPasswordVariable);
  auto store =
      std::make_unique<clickhouse::ClickHouseStore>(std::move(address), password, if_missing);
  SEATRIAL_TRY(store->Open());
  return store;
}

}  // namespace seatrial
