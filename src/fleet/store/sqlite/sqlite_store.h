#pragma once

#include "fleet/store/store.h"

namespace seatrial {

Result<std::unique_ptr<Store>> OpenSqliteStore(const std::string& path, IfMissing if_missing);

}  // namespace seatrial
