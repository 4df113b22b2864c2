#include "device/kernel_text.h"

#include <set>

#include "base/text.h"

namespace seatrial {
namespace {

constexpr int kMaxCpus = 8192;     // The most that Linux can be built for.
constexpr int kMaxNumbered = 256;  // A phone has up to about 130 thermal zones.
constexpr int kMaxGap = 4;

}  // namespace

std::string ReadTrimmed(const System& system, const std::string& path) {
  const std::string contents = system.Read(path).value_or("");
  return std::string(Trim(std::string_view(contents).substr(0, contents.find('\0'))));
}

std::optional<int64_t> ReadInteger(const System& system, const std::string& path) {
  return ParseInteger<int64_t>(ReadTrimmed(system, path));
}

std::vector<NumberedFolder> FindNumbered(const System& system, std::string_view prefix,
                                         std::string_view file) {
  std::vector<NumberedFolder> found;
  for (int number = 0, gap = 0; number < kMaxNumbered && gap <= kMaxGap; ++number) {
    std::string path = Format("{}{}/", prefix, number);
    std::string label = ReadTrimmed(system, path + std::string(file));
    gap = label.empty() ? gap + 1 : 0;
    if (!label.empty()) found.push_back({.path = std::move(path), .label = std::move(label)});
  }
  return found;
}

std::vector<std::string_view> FieldValues(std::string_view text, std::string_view key,
                                          char separator) {
  std::vector<std::string_view> values;
  for (const std::string_view line : Split(text, '\n')) {
    if (!line.starts_with(key)) continue;
    const std::string_view rest = Trim(line.substr(key.size()));
    if (rest.starts_with(separator)) values.push_back(Trim(rest.substr(1)));
  }
  return values;
}

std::string_view FieldValue(std::string_view text, std::string_view key, char separator) {
  const std::vector<std::string_view> values = FieldValues(text, key, separator);
  return values.empty() ? std::string_view() : values.front();
}

std::optional<std::string_view> IndentedValue(std::string_view text, std::string_view key) {
  for (const std::string_view raw_line : Split(text, '\n')) {
    const std::string_view line = Trim(raw_line);
    if (line.starts_with(key) && line.substr(key.size()).starts_with(':')) {
      return Trim(line.substr(key.size() + 1));
    }
  }
  return std::nullopt;
}

std::vector<int> ParseCpuList(std::string_view text) {
  std::set<int> cpus;
  for (const std::string_view range : Split(Trim(text), Contains(text, ",") ? ',' : ' ')) {
    const std::vector<std::string_view> ends = Split(range, '-');
    const std::optional<int> first = ParseInteger<int>(ends.front());
    const std::optional<int> last = ParseInteger<int>(ends.back());
    if (ends.size() > 2 || !first || !last || *first > *last || *last >= kMaxCpus) return {};
    for (int cpu = *first; cpu <= *last; ++cpu) cpus.insert(cpu);
  }
  return {cpus.begin(), cpus.end()};
}

}  // namespace seatrial
