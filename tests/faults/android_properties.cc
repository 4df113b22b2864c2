// Preloaded, this gives a process Android's property API, answered from its environment.

#include <cstdint>
#include <cstdlib>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): Bionic's names.
extern "C" {

[[gnu::visibility("default")]] const void* __system_property_find(const char* name) {
  return std::getenv(name);
}

[[gnu::visibility("default")]] void __system_property_read_callback(
    const void* property, void (*callback)(void*, const char*, const char*, uint32_t),
    void* cookie) {
  callback(cookie, "", static_cast<const char*>(property), 0);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
