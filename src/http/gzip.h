#pragma once

#include <string>
#include <string_view>

#include "base/error.h"

namespace seatrial {

// For up to 2 GiB.
Result<std::string> Gzip(std::string_view bytes);

// The start of what one gzip member holds. It stops one byte past `limit`, so a result that long
// means that there is too much. A damaged or cut member, or bytes after it, are bad input.
Result<std::string> Gunzip(std::string_view gzipped, size_t limit);

}  // namespace seatrial
