#pragma once

// SQLite's C interface, with ownership and Results.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <sqlite3.h>

#include "base/bytes.h"
#include "base/error.h"

namespace seatrial::sqlite {

// The row that a statement is at. A view lasts until the next row.
class Row {
 public:
  explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

  bool Has(int column) const { return sqlite3_column_type(statement_, column) != SQLITE_NULL; }
  int64_t Integer(int column) const { return sqlite3_column_int64(statement_, column); }
  double Real(int column) const { return sqlite3_column_double(statement_, column); }
  ByteView Blob(int column) const;
  // A number comes in decimal.
  std::string_view Text(int column) const { return AsText(Blob(column)); }

 private:
  sqlite3_stmt* statement_;
};

class Statement {
 public:
  // Sets the next parameters in turn. Text and blobs must outlive the run.
  template <typename... Values>
  Statement& Bind(const Values&... values) {
    (BindNext(values), ...);
    return *this;
  }
  // Runs it to its end, and leaves it ready to be bound again.
  Result<> Run(const std::function<void(const Row&)>& visit = nullptr);
  // How many rows the last run wrote or deleted.
  int changes() const { return sqlite3_changes(sqlite3_db_handle(handle_.get())); }

 private:
  friend class Connection;

  void BindNext(int64_t value);
  void BindNext(std::optional<int64_t> value);
  void BindNext(std::string_view text);
  void BindNext(ByteView blob);
  void Note(int code) { bind_code_ = bind_code_ == SQLITE_OK ? code : bind_code_; }

  std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> handle_{nullptr, sqlite3_finalize};
  int bound_ = 0;
  int bind_code_ = SQLITE_OK;
};

// For one thread at a time. It waits up to 10 s for another's lock. Errors name the file.
class Connection {
 public:
  // `flags` are those of sqlite3_open_v2. `path` is always a file's name, never a URI.
  static Result<Connection> Open(const std::string& path, int flags);

  Result<Statement> Prepare(std::string_view sql);
  // Any number of statements, with no parameters.
  Result<> Execute(const char* sql);
  // The first column of the last row, or 0.
  Result<int64_t> Integer(std::string_view sql);
  // Keeps all that `body` wrote, or none of it.
  Result<> Transact(const std::function<Result<>()>& body);
  Result<> UseWriteAheadLog();

  sqlite3* handle() const { return handle_.get(); }

 private:
  std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)> handle_{nullptr, sqlite3_close_v2};
};

}  // namespace seatrial::sqlite
