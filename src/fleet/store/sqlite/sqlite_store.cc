#include "fleet/store/sqlite/sqlite_store.h"

#include <chrono>
#include <mutex>
#include <thread>

#include "base/clock.h"
#include "base/text.h"
#include "fleet/store/sqlite/appender.h"
#include "fleet/store/sqlite/queries.h"
#include "fleet/store/sqlite/schema.h"

namespace seatrial::sqlite {
namespace {

// The rows that retention handles in one transaction.
constexpr int64_t kSlice = 2000;

// One connection writes. Every read opens its own, so that it waits for nobody.
class SqliteStore final : public Store {
 public:
  SqliteStore(Connection writer, Appender appender)
      : path_(sqlite3_db_filename(writer.handle(), "main")),
        writer_(std::move(writer)),
        appender_(std::move(appender)) {}

  Result<> Append(std::span<const Record> records) override {
    return Write([&] { return appender_.Append(records); });
  }

  Result<std::unordered_map<KeyId, FleetKey>> Keys() override { return Read(ReadKeys); }
  Result<> ScanInstalls(int64_t since_day,
                        const std::function<void(std::span<const Stint>)>& visit) override {
    return Read(ReadInstalls, since_day, visit);
  }
  Result<std::vector<SummaryRow>> Summarize(const SummaryQuery& query) override {
    return Read(ReadSummary, query);
  }
  Result<std::vector<Reach>> PolicyReach(int64_t since_day) override {
    return Read(ReadReach, since_day);
  }

  Result<> Publish(const PublishedPolicy& policy) override {
    return Write([&]() -> Result<> {
      SEATRIAL_ASSIGN(Statement insert, writer_.Prepare("REPLACE INTO policies VALUES (?, ?)"));
      return insert.Bind(policy.version, AsBytes(policy.text)).Run();
    });
  }
  Result<std::optional<PublishedPolicy>> LatestPolicy() override { return Read(ReadLatestPolicy); }

  // Keys go after what refers to them, and batch ids after what they guard.
  Result<> ExpireBefore(int64_t day) override {
    SEATRIAL_TRY(ExpireStints(day));
    SEATRIAL_TRY(Expire("totals", "day, key", "day", day));
    SEATRIAL_TRY(Expire("reach", "day, policy, simulated", "day", day));
    SEATRIAL_TRY(Expire("keys", "id", "last_day", day));
    return Expire("batches", "day, id", "day", day);
  }

  // Taking the lock is enough while writes succeed. After a failure, only a write can tell.
  Result<> Ping() override {
    return Write([&]() -> Result<> {
      if (!last_write_failed_ && !sqlite3_db_readonly(writer_.handle(), "main")) return {};
      return writer_.Execute("INSERT INTO ping VALUES (zeroblob(1 << 20)); DELETE FROM ping");
    });
  }

 private:
  template <typename T, typename... Parameters, typename... Arguments>
  Result<T> Read(Result<T> (*query)(Connection&, Parameters...), const Arguments&... arguments) {
    SEATRIAL_ASSIGN(Connection reader, Connection::Open(path_, SQLITE_OPEN_READONLY));
    return query(reader, arguments...);
  }

  Result<> Write(const std::function<Result<>()>& body) {
    const std::lock_guard lock(mutex_);
    Result<> result = writer_.Transact(body);
    last_write_failed_ = !result;
    return result;
  }

  // Repeats `slice` until it says that it was the last, and leaves half of the time to others.
  Result<> WriteInSlices(const std::function<Result<>(bool& last)>& slice) {
    for (bool last = false;;) {
      const Nanos start = Now();
      SEATRIAL_TRY(Write([&] { return slice(last); }));
      if (last) return {};
      std::this_thread::sleep_for(std::chrono::nanoseconds(Now() - start));
    }
  }

  Result<> Expire(std::string_view table, std::string_view key, std::string_view age, int64_t day) {
    const std::string sql =
        Format("DELETE FROM {0} WHERE ({1}) IN (SELECT {1} FROM {0} WHERE {2} < ? LIMIT ?)", table,
               key, age);
    return WriteInSlices([&](bool& last) -> Result<> {
      SEATRIAL_ASSIGN(Statement remove, writer_.Prepare(sql));
      SEATRIAL_TRY(remove.Bind(day, kSlice).Run());
      last = remove.changes() < kSlice;
      return {};
    });
  }

  // An index by age would cost every batch a write, so this walks the whole table.
  Result<> ExpireStints(int64_t day) {
    std::string done;  // The last install that was looked at.
    return WriteInSlices([&](bool& last) -> Result<> {
      SEATRIAL_ASSIGN(Statement find_end, writer_.Prepare(R"(
        SELECT max(install)
        FROM (SELECT install FROM stints WHERE install > ? ORDER BY install LIMIT ?))"));
      SEATRIAL_ASSIGN(Statement remove, writer_.Prepare(R"(
        DELETE FROM stints WHERE install > ? AND install <= ? AND last / ? < ?)"));
      std::string end;
      SEATRIAL_TRY(
          find_end.Bind(AsBytes(done), kSlice).Run([&](const Row& row) { end = row.Text(0); }));
      SEATRIAL_TRY(remove.Bind(AsBytes(done), AsBytes(end), kSecondsInDay, day).Run());
      last = end.empty();
      done = std::move(end);
      return {};
    });
  }

  const std::string path_;
  std::mutex mutex_;
  Connection writer_;
  Appender appender_;
  bool last_write_failed_ = false;
};

}  // namespace
}  // namespace seatrial::sqlite

namespace seatrial {

Result<std::unique_ptr<Store>> OpenSqliteStore(const std::string& path, IfMissing if_missing) {
  SEATRIAL_ASSIGN(sqlite::Connection writer, sqlite::OpenDatabase(path, if_missing));
  SEATRIAL_ASSIGN(sqlite::Appender appender, sqlite::Appender::On(writer));
  return std::make_unique<sqlite::SqliteStore>(std::move(writer), std::move(appender));
}

}  // namespace seatrial
