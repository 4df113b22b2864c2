#pragma once

// Prometheus' text format. No text here comes from a request, so none needs escaping.

#include <cstdint>
#include <string>
#include <string_view>

#include "base/text.h"

namespace seatrial {

inline std::string MetricHead(std::string_view name, std::string_view type, std::string_view help) {
  return Format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
}

inline std::string Gauge(std::string_view name, std::string_view help, int64_t value) {
  return MetricHead(name, "gauge", help) + Format("{} {}\n", name, value);
}

}  // namespace seatrial
