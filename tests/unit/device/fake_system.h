#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/text.h"
#include "device/system.h"

namespace seatrial {

class FakeSystem final : public System {
 public:
  using Texts = std::map<std::string, std::string>;

  std::optional<std::string> Read(const std::string& path) const override {
    ++reads;
    return Find(files, path);
  }
  std::optional<std::string> Property(const std::string& name) const override {
    return Find(properties, name);
  }
  std::optional<std::string> Run(const std::vector<std::string>& command) const override {
    ++runs;
    if (before_run) before_run();
    return Find(outputs, Join(command, " "));
  }

  Texts files;
  Texts properties;
  Texts outputs;  // By command line.
  std::function<void()> before_run;
  mutable int runs = 0;
  mutable int reads = 0;

 private:
  static std::optional<std::string> Find(const Texts& texts, const std::string& key) {
    const auto found = texts.find(key);
    if (found == texts.end()) return std::nullopt;
    return found->second;
  }
};

}  // namespace seatrial
