#include "device/system.h"

#include <dlfcn.h>

#include <cstdint>

#include "base/execute.h"
#include "base/file.h"

namespace seatrial {
namespace {

// Bionic's property API. Only its callback form returns values longer than 91 characters.
using PropertyCallback = void(void* cookie, const char* name, const char* value, uint32_t serial);
using FindProperty = const void*(const char* name);
using ReadProperty = void(const void* property, PropertyCallback* callback, void* cookie);

template <typename Function>
Function* FindInProcess(const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_DEFAULT, name));
}

class Local final : public System {
 public:
  std::optional<std::string> Read(const std::string& path) const override {
    Result<std::string> contents = ReadFile(path);
    if (!contents) return std::nullopt;
    return std::move(*contents);
  }

  std::optional<std::string> Property(const std::string& name) const override {
    const void* property = find_ != nullptr && read_ != nullptr ? find_(name.c_str()) : nullptr;
    if (property == nullptr) return std::nullopt;
    std::string value;
    read_(
        property,
        [](void* cookie, const char*, const char* text, uint32_t) {
          *static_cast<std::string*>(cookie) = text;
        },
        &value);
    if (value.empty()) return std::nullopt;
    return value;
  }

  std::optional<std::string> Run(const std::vector<std::string>& command) const override {
    Result<Executed> executed = Execute(command);
    if (!executed || !executed->succeeded()) return std::nullopt;
    return std::move(executed->output);
  }

 private:
  FindProperty* find_ = FindInProcess<FindProperty>("__system_property_find");
  ReadProperty* read_ = FindInProcess<ReadProperty>("__system_property_read_callback");
};

}  // namespace

const System& LocalSystem() {
  // Never destroyed: a thread may still read it while the process exits.
  static const System* const system = new Local;
  return *system;
}

}  // namespace seatrial
