#include "device/getprop.h"

#include "base/text.h"

namespace seatrial {

// Entries are "[name]: [value]", and a value can span lines.
Result<GetpropDump> GetpropDump::Parse(std::string_view text) {
  constexpr std::string_view kBetween = "]: [";
  GetpropDump dump;
  std::string* value = nullptr;
  std::string_view line_break;
  for (const std::string_view raw_line : Split(text, '\n')) {
    std::string_view line = Trim(raw_line);
    const size_t start = line.find('[');
    const size_t between = line.find(kBetween);
    if (start < between && between != std::string_view::npos) {
      const std::string name(line.substr(start + 1, between - start - 1));
      // A build's properties are one line each, so a break in one is a terminal's wrapping.
      line_break = name.starts_with("ro.") ? "" : "\n";
      value = &dump.properties_[name];
      value->clear();
      line.remove_prefix(between + kBetween.size());
    }
    if (value == nullptr) continue;
    const bool ends = line.ends_with(']');
    value->append(line.substr(0, line.size() - (ends ? 1 : 0))).append(ends ? "" : line_break);
    if (ends) value = nullptr;
  }
  if (!dump.Property("ro.build.version.sdk")) {
    return BadInput(
        "no line has [ro.build.version.sdk]: [...]; it should be the output of `adb shell "
        "getprop`, in UTF-8 with LF or CRLF line ends");
  }
  return dump;
}

std::optional<std::string> GetpropDump::Property(const std::string& name) const {
  const auto found = properties_.find(name);
  if (found == properties_.end() || found->second.empty()) return std::nullopt;
  return found->second;
}

}  // namespace seatrial
