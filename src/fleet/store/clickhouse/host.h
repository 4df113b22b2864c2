#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "fleet/store/clickhouse/address.h"
#include "fleet/store/clickhouse/row_binary.h"
#include "http/client.h"

namespace seatrial::clickhouse {

// How long a host may stay silent.
inline constexpr Nanos kLookupTimeout = 15 * kSecond;
inline constexpr Nanos kWriteTimeout = 60 * kSecond;
inline constexpr Nanos kAggregateTimeout = 3600 * kSecond;

// `text` as a string literal. No other text may reach SQL but an Address's names.
std::string Quote(std::string_view text);

// One server's HTTP interface. Thread-safe: each statement has a connection of its own, and they
// are few, since an insert carries many batches. An error is kUnavailable if the host could not be
// heard out, and kFailed if it refused; it names the host and never holds the password.
class Host {
 public:
  Host(const Address& address, std::string name, std::string password);

  const std::string& name() const { return name_; }

  Result<> Ping() const;
  Result<> Execute(const std::string& statement) const;
  // `target` is a table and its list of columns.
  Result<> Insert(std::string_view target, const RowWriter& rows) const;
  // `query` is what follows the word SELECT.
  Result<> Select(std::string_view query, const RowHandler& handler,
                  Nanos timeout = kLookupTimeout) const;

 private:
  Result<> Send(HttpRequest request, Nanos timeout, const RowHandler& handler) const;
  Failure Failed(ErrorCode code, std::string cause) const;

  std::string name_;
  std::string url_;
  std::string user_;
  std::string password_;
};

}  // namespace seatrial::clickhouse
