#include "job/soak_record.h"

#include <cmath>

#include "base/text.h"

namespace seatrial {

std::string FormatClock(double seconds) {
  const int64_t whole = std::llround(seconds);
  if (whole < 3600) return Format("{}:{:02}", whole / 60, whole % 60);
  return Format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace seatrial
