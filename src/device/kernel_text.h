#pragma once

// The text formats of /proc, /sys and `dumpsys`.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "device/system.h"

namespace seatrial {

// A file without the space and NULs around it; empty if it cannot be read.
std::string ReadTrimmed(const System& system, const std::string& path);
// A file that holds one integer.
std::optional<int64_t> ReadInteger(const System& system, const std::string& path);

// Each "`prefix`N" that holds `file`, such as thermal_zone0/type, for want of a way to list a
// folder. It stops after a few missing numbers in a row.
struct NumberedFolder {
  std::string path;   // With a final slash.
  std::string label;  // What `file` says.
};
std::vector<NumberedFolder> FindNumbered(const System& system, std::string_view prefix,
                                         std::string_view file);

// The value of each "`key`: value" line, in order. The views point into `text`.
std::vector<std::string_view> FieldValues(std::string_view text, std::string_view key,
                                          char separator = ':');
// The first of them, or empty.
std::string_view FieldValue(std::string_view text, std::string_view key, char separator = ':');

// The first of them in the output of `dumpsys`, which indents its lines.
std::optional<std::string_view> IndentedValue(std::string_view text, std::string_view key);

// "0-3,6" or "0 1 2 3 6" as rising numbers; none if it is malformed.
std::vector<int> ParseCpuList(std::string_view text);

}  // namespace seatrial
