#include "fleet/store/sqlite/connection.h"

#include <chrono>
#include <system_error>
#include <thread>

namespace seatrial::sqlite {
namespace {

constexpr int kLockWaitMillis = 10'000;

// SQLite's own handler backs off to 100 ms, so a busy writer in another process would starve it.
int WaitForLock(void*, int waits) {
  if (waits >= kLockWaitMillis) return 0;
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return 1;
}

std::string Cause(sqlite3* db, int code) {
  std::string cause = sqlite3_errcode(db) == code ? sqlite3_errmsg(db) : sqlite3_errstr(code);
  if (sqlite3_extended_errcode(db) == SQLITE_READONLY_DIRECTORY)
    return "its folder is read-only, and SQLite keeps a log there";
  if (code == SQLITE_BUSY) return "another process has kept it locked for 10 s";
  if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && sqlite3_system_errno(db) != 0)
    cause += ": " + std::generic_category().message(sqlite3_system_errno(db));
  return cause;
}

Result<> Check(sqlite3* db, int code) {
  if (code == SQLITE_OK || code == SQLITE_DONE) return {};
  const char* path = sqlite3_db_filename(db, "main");
  if (code == SQLITE_NOTADB) return BadInput("{} is not a fleet database", path);
  return Fail(ErrorCode::kUnavailable, "{}: {}", path, Cause(db, code));
}

}  // namespace

ByteView Row::Blob(int column) const {
  const auto* data = static_cast<const std::byte*>(sqlite3_column_blob(statement_, column));
  return {data, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

void Statement::BindNext(int64_t value) {
  Note(sqlite3_bind_int64(handle_.get(), ++bound_, value));
}

void Statement::BindNext(std::optional<int64_t> value) {
  value ? BindNext(*value) : Note(sqlite3_bind_null(handle_.get(), ++bound_));
}

// An empty view may have no address, which SQLite would take for NULL.
void Statement::BindNext(std::string_view text) {
  Note(sqlite3_bind_text64(handle_.get(), ++bound_, text.empty() ? "" : text.data(), text.size(),
                           SQLITE_STATIC, SQLITE_UTF8));
}

void Statement::BindNext(ByteView blob) {
  Note(blob.empty()
           ? sqlite3_bind_zeroblob(handle_.get(), ++bound_, 0)
           : sqlite3_bind_blob64(handle_.get(), ++bound_, blob.data(), blob.size(), SQLITE_STATIC));
}

Result<> Statement::Run(const std::function<void(const Row&)>& visit) {
  sqlite3_stmt* statement = handle_.get();
  int code = std::exchange(bind_code_, SQLITE_OK);
  if (code == SQLITE_OK) {
    while ((code = sqlite3_step(statement)) == SQLITE_ROW) {
      if (visit) visit(Row(statement));
    }
  }
  Result<> result = Check(sqlite3_db_handle(statement), code);
  sqlite3_reset(statement);
  bound_ = 0;
  return result;
}

Result<Connection> Connection::Open(const std::string& path, int flags) {
  const std::string name = path.starts_with('/') ? path : "./" + path;
  sqlite3* db = nullptr;
  const int code = sqlite3_open_v2(name.c_str(), &db, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  Connection connection;
  connection.handle_.reset(db);
  if (code != SQLITE_OK) return Fail(ErrorCode::kUnavailable, "{}: {}", path, Cause(db, code));
  sqlite3_busy_handler(db, WaitForLock, nullptr);
  return connection;
}

Result<Statement> Connection::Prepare(std::string_view sql) {
  sqlite3_stmt* prepared = nullptr;
  SEATRIAL_TRY(Check(
      handle(),
      sqlite3_prepare_v2(handle(), sql.data(), static_cast<int>(sql.size()), &prepared, nullptr)));
  Statement statement;
  statement.handle_.reset(prepared);
  return statement;
}

Result<> Connection::Execute(const char* sql) {
  return Check(handle(), sqlite3_exec(handle(), sql, nullptr, nullptr, nullptr));
}

Result<int64_t> Connection::Integer(std::string_view sql) {
  SEATRIAL_ASSIGN(Statement statement, Prepare(sql));
  int64_t value = 0;
  SEATRIAL_TRY(statement.Run([&](const Row& row) { value = row.Integer(0); }));
  return value;
}

Result<> Connection::Transact(const std::function<Result<>()>& body) {
  Result<> result = Execute("BEGIN IMMEDIATE");
  if (result) result = body();
  if (result) result = Execute("COMMIT");
  // After some errors SQLite has rolled back already.
  if (!sqlite3_get_autocommit(handle())) (void)Execute("ROLLBACK");
  return result;
}

// The switch upgrades a read lock, and for that SQLite does not call the handler.
Result<> Connection::UseWriteAheadLog() {
  int code = SQLITE_OK;
  int waits = 0;
  do {
    code = sqlite3_exec(handle(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr);
  } while (code == SQLITE_BUSY && WaitForLock(nullptr, waits++));
  return Check(handle(), code);
}

}  // namespace seatrial::sqlite
