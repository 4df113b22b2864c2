#pragma once

#include <string>

#include "fleet/store/store.h"

namespace seatrial {

// seatrial.summary/1, of all that the store holds.
Result<std::string> SummaryJson(Store& store);

}  // namespace seatrial
