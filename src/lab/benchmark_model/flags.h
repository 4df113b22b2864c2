#pragma once

// The flags of Google's benchmark_model, in its syntax: --name=value.

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace seatrial::benchmark_model {

// Values of the right type, for flags that can be honoured. A flag that is not given has its
// default. Asking for a name that is no flag is a bug.
class Flags {
 public:
  static Result<Flags> Parse(std::span<const std::string> arguments);

  bool given(std::string_view name) const { return given_.contains(name); }
  bool changed(std::string_view name) const;  // From its default.
  std::string_view text(std::string_view name) const;
  double number(std::string_view name) const;
  bool on(std::string_view name) const { return text(name) == "1"; }

  // The lines that open a log, such as "Num threads: [4]".
  std::vector<std::string> Echo() const;

 private:
  std::map<std::string_view, std::string> given_;
};

std::string Usage();

}  // namespace seatrial::benchmark_model
