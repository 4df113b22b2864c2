#pragma once

#include <string>

#include "fleet/store/sqlite/connection.h"
#include "fleet/store/store.h"

namespace seatrial::sqlite {

// Logarithms are summed as whole millionths: small to store, and the same in any order.
inline constexpr double kLogUnits = 1e6;

// Opens a fleet database for writing, or makes one. With kFail the file may be read-only.
Result<Connection> OpenDatabase(const std::string& path, IfMissing if_missing);

}  // namespace seatrial::sqlite
