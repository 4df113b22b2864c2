#include "fleet/store/sqlite/schema.h"

#include "base/folder.h"
#include "base/text.h"

namespace seatrial::sqlite {
namespace {

constexpr int64_t kApplicationId = 0x53656154;  // "SeaT"
constexpr int64_t kFormat = 1;

// No batch is kept: each is folded into these as it arrives.
constexpr const char* kTables = R"(
CREATE TABLE batches (  -- Only to count a retried batch once.
  day INTEGER, id BLOB,
  PRIMARY KEY (day, id)) WITHOUT ROWID;

CREATE TABLE keys (
  id INTEGER PRIMARY KEY, last_day INTEGER,
  name TEXT, model TEXT, variant INTEGER, runtime TEXT, backend TEXT, stage TEXT, soc TEXT,
  manufacturer TEXT, device TEXT, api INTEGER, fingerprint TEXT, driver TEXT, simulated INTEGER);
CREATE INDEX keys_by_age ON keys (last_day);

CREATE TABLE stints (
  install BLOB, key INTEGER, first INTEGER, last INTEGER,
  -- Sums of ln(the median in microseconds), in millionths, and how many batches each covers.
  latency INTEGER, latencies INTEGER, cold_start INTEGER, cold_starts INTEGER,
  control INTEGER, controls INTEGER, probe INTEGER, probes INTEGER,
  -- When each was first reported.
  init_failure INTEGER, run_failure INTEGER, wrong_output INTEGER,
  crash INTEGER, hang INTEGER, leak INTEGER,
  PRIMARY KEY (install, key)) WITHOUT ROWID;

CREATE TABLE totals (
  day INTEGER, key INTEGER, readings INTEGER, runs INTEGER, latency BLOB,
  PRIMARY KEY (day, key)) WITHOUT ROWID;

CREATE TABLE reach (
  day INTEGER, policy INTEGER, simulated INTEGER, batches INTEGER,
  PRIMARY KEY (day, policy, simulated)) WITHOUT ROWID;

CREATE TABLE policies (version INTEGER PRIMARY KEY, file BLOB);

CREATE TABLE ping (filler BLOB);  -- Written and emptied, to see whether the disk has room again.
)";

// FULL syncs the log at every commit; on macOS only `fullfsync` reaches the disk. A larger cache
// is slower, since a commit that split a page walks all of it. Rare checkpoints write less.
constexpr const char* kSettings = R"(
PRAGMA synchronous = FULL;
PRAGMA fullfsync = ON;
PRAGMA cache_size = -16384;
PRAGMA wal_autocheckpoint = 16384;
PRAGMA journal_size_limit = 134217728;
)";

Result<> CheckPath(const std::string& path, IfMissing if_missing) {
  if (path.empty()) return BadInput("the database's path is empty");
  if (const std::optional<FileInfo> info = InfoOf(path)) {
    if (!info->regular) return BadInput("{} is not a file", path);
    // SQLite takes a file of one byte for an empty one.
    return info->size == 1 ? BadInput("{} is not a fleet database", path) : Result<>();
  }
  if (if_missing == IfMissing::kFail) return BadInput("there is no database at {}", path);
  if (const std::string folder = ParentFolder(path); !Exists(folder))
    return BadInput("cannot make {}: there is no folder {}", path, folder);
  return {};
}

Result<> CreateIfBlank(Connection& db) {
  constexpr std::string_view kIsBlank = R"(
    SELECT application_id = 0 AND user_version = 0 AND NOT EXISTS (SELECT * FROM sqlite_master)
    FROM pragma_application_id, pragma_user_version)";
  SEATRIAL_ASSIGN(const bool blank, db.Integer(kIsBlank));
  if (!blank) return {};
  return db.Transact([&]() -> Result<> {
    SEATRIAL_ASSIGN(const bool still_blank,
                    db.Integer(kIsBlank));  // Two servers may start at once.
    if (!still_blank) return {};
    return db.Execute(Format("{} PRAGMA application_id = {}; PRAGMA user_version = {}", kTables,
                             kApplicationId, kFormat)
                          .c_str());
  });
}

Result<> CheckFormat(Connection& db, const std::string& path) {
  SEATRIAL_ASSIGN(const int64_t application, db.Integer("PRAGMA application_id"));
  if (application != kApplicationId) return BadInput("{} is not a fleet database", path);
  SEATRIAL_ASSIGN(const int64_t format, db.Integer("PRAGMA user_version"));
  if (format == kFormat) return {};
  return BadInput("{} has format {}, and this seatrial reads format {}; use a later seatrial", path,
                  format, kFormat);
}

}  // namespace

Result<Connection> OpenDatabase(const std::string& path, IfMissing if_missing) {
  SEATRIAL_TRY(CheckPath(path, if_missing));
  const bool create = if_missing == IfMissing::kCreate;
  const bool had_log = Exists(path + "-wal");
  SEATRIAL_ASSIGN(Connection db, Connection::Open(path, SQLITE_OPEN_READWRITE |
                                                            (create ? SQLITE_OPEN_CREATE : 0)));
  if (create && sqlite3_db_readonly(db.handle(), "main"))
    return Fail(ErrorCode::kUnavailable, "{} is read-only", path);
  if (create) SEATRIAL_TRY(CreateIfBlank(db));
  if (Result<> ours = CheckFormat(db, path); !ours) {
    // Closing would otherwise move another program's log into its file.
    sqlite3_db_config(db.handle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, int{had_log}, nullptr);
    return Failure(std::move(ours).error());
  }
  if (create) SEATRIAL_TRY(db.UseWriteAheadLog());
  SEATRIAL_TRY(db.Execute(kSettings));
  return db;
}

}  // namespace seatrial::sqlite
