#include "fleet/store/store.h"

#include "base/text.h"
#include "fleet/store/clickhouse/clickhouse_store.h"
#include "fleet/store/sqlite/sqlite_store.h"

namespace seatrial {

Result<std::unique_ptr<Store>> OpenStore(const std::string& location, IfMissing if_missing) {
  if (location.starts_with("clickhouse://") || location.starts_with("clickhouses://"))
    return OpenClickHouseStore(location, if_missing);
  if (Contains(location, "://"))
    return BadInput("a database is a file, or begins with clickhouse:// or clickhouses://");
  return OpenSqliteStore(location, if_missing);
}

}  // namespace seatrial
