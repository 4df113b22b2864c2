#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/error.h"
#include "device/system.h"

namespace seatrial {

// A phone known only by the output of `adb shell getprop`. It has no files.
class GetpropDump final : public System {
 public:
  // Bad input unless the text has an API level, as every Android's has.
  static Result<GetpropDump> Parse(std::string_view text);

  std::optional<std::string> Read(const std::string&) const override { return std::nullopt; }
  std::optional<std::string> Property(const std::string& name) const override;

 private:
  std::map<std::string, std::string> properties_;
};

}  // namespace seatrial
