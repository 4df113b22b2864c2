#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "base/error.h"

namespace seatrial::benchmark_model {

// LiteRT believes any weight cache that fits a model's graph, and then answers with the cached
// weights. So a seal beside the cache, in PATH.seal, says what it was built for. The seal knows
// files by size, inode and time of change: reading them would warm the start that is being timed.
class WeightCache {
 public:
  enum class State : uint8_t { kAbsent, kSound, kStale };

  // `purpose` is all that the packed weights depend on.
  WeightCache(std::string path, std::string purpose)
      : path_(std::move(path)), purpose_(std::move(purpose)) {}

  // Call before a session opens. It removes a stale cache, and refuses a file with no seal.
  Result<State> Vet() const;
  // Call once the session has closed.
  Result<> Seal() const;

 private:
  std::string seal_path() const { return path_ + ".seal"; }
  std::string seal() const;

  std::string path_;
  std::string purpose_;
};

// Changes whenever the file does.
std::string StampOf(const std::string& path);

}  // namespace seatrial::benchmark_model
