// What only the SQLite store does. store_test.cc has the contract.

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <limits>
#include <thread>

#include "base/text.h"
#include "fleet/store/sqlite/connection.h"
#include "unit/fleet/store_testing.h"

namespace seatrial::store_testing {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;
using testing::SizeIs;

auto IsUnavailable(const std::string& text) { return FailsWith(ErrorCode::kUnavailable, text); }

// While it lives, no file grows past `bytes`.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) {
    ::getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    ::setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  rlimit before_{};
  decltype(SIG_IGN) handler_ = std::signal(SIGXFSZ, SIG_IGN);
};

class SqliteStoreTest : public testing::Test {
 protected:
  std::unique_ptr<Store> Open() const { return Unwrap(OpenStore(path_, IfMissing::kCreate)); }
  sqlite::Connection Connect() const {
    return Unwrap(sqlite::Connection::Open(path_, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE));
  }
  void ExpectRefusedUntouched(const std::string& message) const {
    const std::string contents = Unwrap(ReadFile(path_));
    const std::vector<std::string> files = ListFolder(folder_.path());
    EXPECT_THAT(OpenStore(path_, IfMissing::kCreate), IsBadInput(message));
    EXPECT_THAT(OpenStore(path_, IfMissing::kFail), IsBadInput(message));
    EXPECT_TRUE(Unwrap(ReadFile(path_)) == contents);
    EXPECT_EQ(ListFolder(folder_.path()), files);
  }

  const ScratchFolder folder_ = Unwrap(ScratchFolder::Make());
  const std::string path_ = folder_.path() + "/fleet.db";
};

TEST_F(SqliteStoreTest, SaysWhatIsWrongWithAPath) {
  EXPECT_THAT(OpenStore("", IfMissing::kCreate), IsBadInput("empty"));
  EXPECT_THAT(OpenStore(path_, IfMissing::kFail), IsBadInput("there is no database at " + path_));
  EXPECT_THAT(OpenStore(folder_.path(), IfMissing::kCreate), IsBadInput("is not a file"));
  EXPECT_THAT(OpenStore(folder_.path() + "/no/fleet.db", IfMissing::kCreate),
              IsBadInput("there is no folder " + folder_.path() + "/no"));
  EXPECT_THAT(ListFolder(folder_.path()), IsEmpty());
}

TEST_F(SqliteStoreTest, TakesSqlitesSpecialNamesForFiles) {
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::current_path(folder_.path());
  for (const char* name : {":memory:", "file:a?mode=memory"})
    EXPECT_TRUE(OpenStore(name, IfMissing::kCreate));
  std::filesystem::current_path(before);
  EXPECT_THAT(ListFolder(folder_.path()), ElementsAre(":memory:", "file:a?mode=memory"));
}

TEST_F(SqliteStoreTest, LeavesAFileThatIsNoDatabase) {
  for (const std::string& contents : {std::string("x"), std::string(9000, 'x')}) {
    Overwrite(path_, contents);
    ExpectRefusedUntouched("is not a fleet database");
  }
}

TEST_F(SqliteStoreTest, LeavesAnotherProgramsDatabase) {
  Unwrap(Connect().Execute("CREATE TABLE notes (text)"));
  ExpectRefusedUntouched("is not a fleet database");
  Unwrap(Connect().UseWriteAheadLog());
  ExpectRefusedUntouched("is not a fleet database");
  {
    sqlite::Connection killed = Connect();
    sqlite3_db_config(killed.handle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    Unwrap(killed.Execute("INSERT INTO notes VALUES ('only in the log')"));
  }
  ExpectRefusedUntouched("is not a fleet database");
}

TEST_F(SqliteStoreTest, LeavesALaterFormat) {
  Open();
  Unwrap(Connect().Execute("PRAGMA user_version = 2"));
  ExpectRefusedUntouched("has format 2");
}

TEST_F(SqliteStoreTest, FillsAnEmptyFileOnlyToWrite) {
  Overwrite(path_, "");
  EXPECT_THAT(OpenStore(path_, IfMissing::kFail), IsBadInput("is not a fleet database"));
  EXPECT_EQ(BatchesIn(*Open()), 0);
  EXPECT_TRUE(OpenStore(path_, IfMissing::kFail));
}

TEST_F(SqliteStoreTest, IsMadeOnceByServersThatStartTogether) {
  std::vector<std::thread> servers;
  for (uint32_t i = 0; i < 6; ++i)
    servers.emplace_back([&, i] { Unwrap(Open()->Append(Records(i, 1, DaysAgo(1)))); });
  for (std::thread& server : servers) server.join();
  EXPECT_EQ(BatchesIn(*Open()), 6);
}

TEST_F(SqliteStoreTest, ReadsAReadOnlyFileButWillNotServeIt) {
  Unwrap(Open()->Append(Records(0, 2, DaysAgo(1))));
  ::chmod(path_.c_str(), 0444);
  ::chmod(folder_.path().c_str(), 0777);
  const bool root = ::geteuid() == 0;
  if (root && ::seteuid(65534) != 0) GTEST_SKIP() << "root can write to any file";
  EXPECT_THAT(OpenStore(path_, IfMissing::kCreate), IsUnavailable("fleet.db is read-only"));
  EXPECT_NO_THROW({
    const std::unique_ptr<Store> store = Unwrap(OpenStore(path_, IfMissing::kFail));
    EXPECT_THAT(Installs(*store), SizeIs(2));
    EXPECT_THAT(store->Ping(), IsUnavailable("read"));
  });
  if (root) {
    ASSERT_EQ(::seteuid(0), 0);
  }
}

TEST_F(SqliteStoreTest, KeepsNothingOfAnAppendThatFindsNoRoom) {
  const std::unique_ptr<Store> store = Open();
  Unwrap(store->Append(Records(0, 1, DaysAgo(1))));
  std::vector<Record> records = Records(1, 5000, DaysAgo(1));
  records[0].readings = {ReadingOf(KeyOn("new"))};
  {
    const FileSizeLimit limit(100'000);
    EXPECT_THAT(store->Append(records), IsUnavailable("fleet.db: disk I/O error"));
    EXPECT_THAT(store->Ping(), IsUnavailable("disk I/O error"));
    EXPECT_EQ(BatchesIn(*store), 1);
    EXPECT_THAT(Unwrap(store->Keys()), SizeIs(1));
  }
  Unwrap(store->Ping());
  Unwrap(store->Append(records));
  EXPECT_EQ(BatchesIn(*store), 5001);
  EXPECT_THAT(Unwrap(store->Keys()), SizeIs(2));
}

TEST_F(SqliteStoreTest, KeepsNothingOfAnAppendThatFailsPartWay) {
  const std::unique_ptr<Store> store = Open();
  Unwrap(Connect().Execute(
      "CREATE TRIGGER fault BEFORE INSERT ON reach BEGIN SELECT RAISE(ABORT, 'planted'); END"));
  const std::vector<Record> records = Records(0, 3, DaysAgo(1));
  EXPECT_THAT(store->Append(records), IsUnavailable("planted"));
  EXPECT_THAT(Installs(*store), IsEmpty());
  EXPECT_THAT(Unwrap(store->Keys()), IsEmpty());
  Unwrap(Connect().Execute("DROP TRIGGER fault"));
  Unwrap(store->Append(records));
  EXPECT_EQ(Unwrap(store->Summarize({})).at(0).readings, 3);
}

TEST_F(SqliteStoreTest, FailsOnADamagedTableRatherThanAnswerFromPartOfIt) {
  Unwrap(Open()->Append(Records(0, 2000, DaysAgo(1))));
  const int64_t page = Unwrap(Connect().Integer("PRAGMA page_size"));
  const int64_t root =
      Unwrap(Connect().Integer("SELECT rootpage FROM sqlite_master WHERE name = 'stints'"));
  Overwrite(path_, Unwrap(ReadFile(path_)).replace((root - 1) * page, page, page, '\xff'));
  EXPECT_THAT(Open()->ScanInstalls(0, [](auto) {}), IsUnavailable("malformed"));
}

TEST_F(SqliteStoreTest, TakesBatchesDuringAScanThatDoesNotSeeThem) {
  const std::unique_ptr<Store> store = Open();
  Unwrap(store->Append(Records(0, 3, DaysAgo(1))));
  uint32_t visited = 0;
  Unwrap(store->ScanInstalls(0, [&](auto) {
    EXPECT_TRUE(store->Append(Records(100 + visited++, 1, DaysAgo(1))));
    EXPECT_EQ(BatchesIn(*store), 3 + visited);
  }));
  EXPECT_EQ(visited, 3);
}

TEST_F(SqliteStoreTest, OpensAndReadsWhileAnotherProcessWritesAndThenWaitsItsTurn) {
  Open();
  sqlite::Connection other = Connect();
  Unwrap(other.Execute("BEGIN IMMEDIATE; INSERT INTO reach VALUES (20000, 0, 0, 7)"));
  const std::unique_ptr<Store> store = Open();
  EXPECT_EQ(BatchesIn(*store), 0);
  std::thread writer([&] { EXPECT_TRUE(store->Append(Records(0, 1, DaysAgo(1)))); });
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  EXPECT_TRUE(other.Execute("COMMIT"));
  writer.join();
  EXPECT_EQ(BatchesIn(*store), 8);
}

TEST_F(SqliteStoreTest, ExpiresMoreThanOneSlice) {
  std::vector<Record> records;
  for (uint32_t i = 0; i < 7000; ++i) {
    records.push_back(
        RecordOf(i, i / 2, DaysAgo(i % 3 ? 9 : 1), {ReadingOf(KeyOn(Format("{}", i)))}));
    records.back().policy = i;
  }
  const std::unique_ptr<Store> store = Open();
  Unwrap(store->Append(records));
  Unwrap(store->ExpireBefore(DaysAgo(5)));
  for (const char* table : {"batches", "keys", "stints", "totals", "reach"})
    EXPECT_EQ(Unwrap(Connect().Integer(Format("SELECT count(*) FROM {}", table))), 2334) << table;
}

TEST_F(SqliteStoreTest, StopsASumAtTheLargestInteger) {
  constexpr uint64_t kMost = std::numeric_limits<int64_t>::max();
  constexpr int kLowest = std::numeric_limits<int>::min();
  constexpr int kHighest = std::numeric_limits<int>::max();
  Reading reading = ReadingOf(KeyOn("a"), kMost - 1, 0);
  reading.latency.AddToBucket(kLowest, kMost - 1);
  reading.latency.AddToBucket(kHighest, 1);
  const std::unique_ptr<Store> store = Open();
  for (uint32_t i = 0; i < 4; ++i)
    Unwrap(store->Append(std::vector{RecordOf(i, i, DaysAgo(1 + i % 2), {reading})}));
  const SummaryRow row = Unwrap(store->Summarize({.with_latency = true})).at(0);
  EXPECT_EQ(row.runs, kMost);
  EXPECT_THAT(row.latency.buckets(),
              ElementsAre(Pair(kLowest, kMost), Pair(0, 4000), Pair(kHighest, 4)));
}

}  // namespace
}  // namespace seatrial::store_testing
