#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace seatrial::clickhouse {

inline constexpr const char* kPasswordVariable = "SEATRIAL_CLICKHOUSE_PASSWORD";

struct Address {
  bool tls = false;
  std::string user = "default";
  std::vector<std::string> hosts;  // Each is HOST:PORT.
  // Both are letters, digits, '_' and '-', so that they are safe between backquotes.
  std::string database;
  std::string cluster;  // Empty for one host on its own.
};

// "clickhouse[s]://[USER@]HOST:PORT[,HOST:PORT...]/DATABASE[?cluster=NAME]". An error repeats no
// part of `url`, since any part of a mistaken one may be a password.
Result<Address> ParseAddress(std::string_view url);

}  // namespace seatrial::clickhouse
