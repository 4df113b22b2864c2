#pragma once

#include "fleet/store/store.h"

namespace seatrial {

Result<std::unique_ptr<Store>> OpenClickHouseStore(const std::string& url, IfMissing if_missing);

}  // namespace seatrial
