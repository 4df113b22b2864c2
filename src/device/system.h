#pragma once

#include <optional>
#include <string>
#include <vector>

namespace seatrial {

// What a device tells about itself. Everything else in this folder parses what it returns.
class System {
 public:
  virtual ~System() = default;

  // Nothing if the file is missing or unreadable.
  virtual std::optional<std::string> Read(const std::string& path) const = 0;
  // An Android system property; nothing if it is unset, or off Android.
  virtual std::optional<std::string> Property(const std::string& name) const = 0;
  // A program's output; nothing if it is missing, fails or hangs. An app never uses this.
  virtual std::optional<std::string> Run(const std::vector<std::string>& /*command*/) const {
    return std::nullopt;
  }
};

// The device that this process runs on.
const System& LocalSystem();

}  // namespace seatrial
