#pragma once

#include <cstdint>

#include "fleet/finder/cohorts.h"
#include "fleet/finder/finding.h"
#include "fleet/store/store.h"

namespace seatrial {

struct FinderOptions {
  int64_t now = 0;  // Seconds since 1970.
  int64_t days = 30;
  double false_discovery_rate = 0.01;
  double least_slowdown = 0.05;
  double least_rise = 0.02;  // In the share of installs with a mishap.
};

// Compares each install with itself across each change, as docs/regressions.md describes.
Result<Findings> FindRegressions(Store& store, const FinderOptions& options);
// Its pure part.
Findings FindRegressions(CohortBuilder& fleet, const Policy& published,
                         const FinderOptions& options);

// The latest that was published, or else an empty one with version 0.
Result<Policy> PolicyIn(Store& store);

}  // namespace seatrial
