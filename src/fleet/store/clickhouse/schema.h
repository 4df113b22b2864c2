#pragma once

// The tables, as docs/clickhouse.md describes them, and how records become their rows.

#include <span>
#include <string>
#include <string_view>

#include "fleet/store/clickhouse/host.h"
#include "fleet/store/store.h"

namespace seatrial::clickhouse {

struct Column {
  std::string_view name;
  std::string_view type;
};

struct Table {
  std::string_view name;
  std::span<const Column> columns;
  std::string_view layout;
  std::string_view sharded_by;  // Empty if every host has all of it.

  // One host's rows.
  std::string Local(const Address& address) const;
  // The whole fleet's.
  std::string Whole(const Address& address) const;
  // "(a, b, c)"
  std::string ColumnList() const;
};

extern const Table kReadings;
extern const Table kKeys;
extern const Table kPolicies;

void WriteReadings(const Record& record, RowWriter& rows);
void WriteKey(int64_t day, const Reading& reading, RowWriter& rows);

// Checks what `host` has and, with kCreate, adds what it lacks. Several processes may do so at
// once. Bad input, with nothing changed, if the database is not what `address` says.
Result<> Prepare(const Host& host, const Address& address, IfMissing if_missing);

}  // namespace seatrial::clickhouse
