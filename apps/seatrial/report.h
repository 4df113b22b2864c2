#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/error.h"

namespace seatrial {

// One line on stderr.
void Say(std::string_view line);

// Finds an unwritable path before the work is done rather than after, and keeps text from replacing
// a model or a database. An empty path passes.
Result<> CheckOverwritable(std::string_view flag, const std::string& path);

// Where a command's results go: text to stdout, and JSON to a file, or to stdout alone for "-".
struct Report {
  std::string json_path;

  Result<> CheckWritable() const;
  Result<> Write(const std::string& text, const std::function<std::string()>& json) const;
};

}  // namespace seatrial
