#pragma once

// The files that the policy commands are given, of which any may be a secret key by mistake.

#include <span>
#include <string>
#include <string_view>

#include "base/error.h"

namespace seatrial {

inline constexpr std::string_view kSecretKeyFamily = "seatrial.secret-key/";

// Less a byte order mark. A file that cannot be read is bad input.
Result<std::string> ReadSecretFile(const std::string& path, size_t max_bytes);
// Also refuses a file with a secret key in it, so that no parser can quote one.
Result<std::string> ReadPlainFile(const std::string& path, size_t max_bytes);

// Whether writing to `path` would lose something.
bool HoldsData(const std::string& path);
// Fails if `path` is one of `inputs`, by any name, or holds a key.
Result<> CheckSpares(const std::string& path, std::span<const std::string> inputs);
// As ReplaceFile, but a path that cannot be written to is bad input.
Result<> WriteOutput(const std::string& path, std::string_view contents);

}  // namespace seatrial
