#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "base/error.h"
#include "engine/engine.h"

namespace seatrial {

// One way to run a model, written KIND[:key=value,...]. As a request, a key left out is searched.
// In the result of a search, a CPU with no precision is fp32.
struct Backend {
  enum class Kind : uint8_t { kCpu, kGpu, kNpu, kNnapi, kExternal };
  enum class Precision : uint8_t { kFp32, kFp16 };

  static constexpr int kMaxThreads = 256;

  Kind kind = Kind::kCpu;
  std::optional<Precision> precision;
  std::optional<int> threads;  // On an accelerator, for the nodes that it leaves to the CPU.
  GpuApi api = GpuApi::kDefault;
  std::optional<EngineKind> engine;  // Unset for the one that suits the model.
  std::string name;                  // Of a plug-in, or of an NNAPI device.
  Plugin plugin;

  // fp32 XNNPACK, at any thread count.
  bool can_be_baseline() const { return kind == Kind::kCpu && precision != Precision::kFp16; }
  // True also where the precision is the driver's own choice.
  bool may_use_fp16() const {
    return kind == Kind::kNpu || kind == Kind::kExternal || precision == Precision::kFp16;
  }

  // The simpler backend, which wins a tie, is the lesser.
  auto operator<=>(const Backend&) const = default;
  static auto Fields(auto& self) {
    return std::tie(self.kind, self.precision, self.threads, self.api, self.engine, self.name,
                    self.plugin);
  }
};

Result<Backend> ParseBackend(std::string_view text);
std::string ToText(const Backend& backend);
// For text that leaves the device: a plug-in is known by its name alone.
std::string PublicText(const Backend& backend);

// Reads what PublicText writes, and rules too. It refuses a path and a plug-in's own keys.
Result<Backend> ParsePublicBackend(std::string_view text);
// Whether `backend` has every key that `pattern` sets.
bool Covers(const Backend& pattern, const Backend& backend);

SessionOptions OptionsFor(const Backend& backend, EngineKind default_engine);

}  // namespace seatrial
