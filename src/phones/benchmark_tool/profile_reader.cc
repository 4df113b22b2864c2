#include "phones/benchmark_tool/profile_reader.h"

#include "base/clock.h"
#include "base/text.h"

namespace seatrial {

void ProfileReader::Read(std::string_view message) {
  constexpr size_t kMaxOps = 100'000;
  if (message.starts_with("Operator-wise Profiling Info")) {
    begun_ = true;
    section_ = Section::kMainGraph;
  }
  if (!begun_) return;
  if (message.starts_with("Subgraph (")) section_ = Section::kOther;
  if (message.starts_with("Delegate internal")) section_ = Section::kDelegate;
  if (message.starts_with("=====")) in_run_order_ = Contains(message, "Run Order");
  if (message.starts_with("[node type]")) has_start_column_ = Contains(message, "[start]");
  if (!in_run_order_ || section_ == Section::kOther || ops_.size() == kMaxOps) return;

  // An op's name may have spaces, so count back from the first percentage: [start] first avg %.
  const size_t percent = message.find('%');
  if (percent == std::string_view::npos) return;
  std::string_view rest = message.substr(0, percent);
  std::optional<double> millis;
  for (int column = 0; column < (has_start_column_ ? 4 : 3); ++column) {
    const size_t gap = rest.find_last_of(" \t");
    if (gap == std::string_view::npos || !ParseReal(rest.substr(gap + 1))) return;
    if (column == 1) millis = ParseReal(rest.substr(gap + 1));
    rest = Trim(rest.substr(0, gap));
  }
  if (millis < 0 || millis > 1e9) return;
  const auto node = ParseInteger<int64_t>(message.substr(message.rfind(':') + 1));
  ops_.push_back({std::string(rest), node.value_or(std::ssize(ops_)),
                  section_ == Section::kDelegate || Contains(message, "Delegate/"),
                  millis.value_or(0) * kMillisecond});
}

}  // namespace seatrial
