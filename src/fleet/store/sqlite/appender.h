#pragma once

#include <span>

#include "fleet/record.h"
#include "fleet/store/sqlite/connection.h"
#include "fleet/store/sqlite/totals.h"

namespace seatrial::sqlite {

// Folds records into the tables. It remembers nothing between calls, so neither a rollback nor
// another process can leave it out of date.
class Appender {
 public:
  static Result<Appender> On(Connection& db);

  // Within a transaction.
  Result<> Append(std::span<const Record> records);

 private:
  Appender() = default;

  Result<> AddToStint(const Record& record, const Reading& reading);
  Result<> KeepKey(const Reading& reading, int64_t day);
  Result<> AddToTotals(int64_t day, KeyId key, Totals& added);

  Statement add_batch_;
  Statement add_to_stint_;
  Statement read_key_;
  Statement write_key_;
  Statement read_totals_;
  Statement write_totals_;
  Statement add_to_reach_;
};

}  // namespace seatrial::sqlite
