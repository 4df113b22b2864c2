#include "trial/backend.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/folder.h"
#include "base/text.h"
#include "engine/runtimes.h"

namespace seatrial {
namespace {

// Each in the order of its enumeration.
constexpr std::array<std::string_view, 5> kKinds = {"cpu", "gpu", "npu", "nnapi", "external"};
constexpr std::array<std::string_view, 2> kPrecisions = {"fp32", "fp16"};
constexpr std::array<std::string_view, 4> kApis = {"default", "opencl", "webgpu", "opengl"};
constexpr std::array<std::string_view, 2> kEngines = {"litert", "classic"};

// A plug-in's other keys are its own.
constexpr std::array<std::string_view, 5> kKeysOfKind = {
    "threads, precision, engine", "threads, precision, api, engine", "threads",
    "threads, precision, device", "name, path, engine"};

template <typename Enum>
Result<Enum> Choose(std::span<const std::string_view> names, std::string_view name,
                    std::string_view what) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  const std::vector<std::string> choices(names.begin(), names.end());
  return BadInput("{} must be one of {}, not '{}'", what, Join(choices, ", "), name);
}

Result<> SetKey(Backend& backend, std::string_view key, std::string_view value) {
  const auto kind = static_cast<size_t>(backend.kind);
  if (std::ranges::none_of(Split(kKeysOfKind[kind], ','),
                           [&](auto known) { return Trim(known) == key; })) {
    if (backend.kind != Backend::Kind::kExternal || key.empty()) {
      return BadInput("{} has no key '{}'; it has {}", kKinds[kind], key, kKeysOfKind[kind]);
    }
    backend.plugin.settings.push_back({std::string(key), std::string(value)});
  } else if (key == "threads") {
    backend.threads = ParseInteger<int>(value);
    if (backend.threads < 1 || backend.threads > Backend::kMaxThreads) {
      return BadInput("threads must be from 1 to {}, not '{}'", Backend::kMaxThreads, value);
    }
  } else if (key == "precision") {
    SEATRIAL_ASSIGN(backend.precision, Choose<Backend::Precision>(kPrecisions, value, key));
  } else if (key == "api") {
    SEATRIAL_ASSIGN(backend.api, Choose<GpuApi>(kApis, value, key));
  } else if (key == "engine") {
    SEATRIAL_ASSIGN(backend.engine, Choose<EngineKind>(kEngines, value, key));
  } else if (key == "path") {
    backend.plugin.path = value;
  } else {
    backend.name = value;
  }
  return {};
}

Result<> CompletePlugin(Backend& backend) {
  if (backend.plugin.path.empty()) return BadInput("a plug-in needs path=FILE");
  if (backend.name.empty()) backend.name = FileName(backend.plugin.path);
  if (Contains(backend.name, "/"))
    return BadInput("a plug-in's name may leave the device, so it cannot be a path");
  std::sort(backend.plugin.settings.begin(), backend.plugin.settings.end());
  return {};
}

Result<> RefuseCode(Backend& backend) {
  if (backend.plugin == Plugin{} && !Contains(backend.name, "/")) return {};
  return BadInput("here a plug-in is known only by the name= that the app gave it");
}

Result<Backend> Parse(std::string_view text) {
  const size_t colon = text.find(':');
  Backend backend;
  SEATRIAL_ASSIGN(backend.kind,
                  Choose<Backend::Kind>(kKinds, Trim(text.substr(0, colon)), "the kind"));
  std::vector<std::string_view> settings;
  if (colon != std::string_view::npos) settings = Split(text.substr(colon + 1), ',');
  std::vector<std::string_view> seen;
  for (const std::string_view setting : settings) {
    const size_t equals = setting.find('=');
    if (equals == std::string_view::npos) return BadInput("'{}' is not key=value", setting);
    const std::string_view key = Trim(setting.substr(0, equals));
    if (std::count(seen.begin(), seen.end(), key) > 0) return BadInput("{} is given twice", key);
    seen.push_back(key);
    SEATRIAL_TRY(SetKey(backend, key, Trim(setting.substr(equals + 1))));
  }
  return backend;
}

Result<Backend> ParseAndCheck(std::string_view text, Result<> (*check_plugin)(Backend&)) {
  Result<Backend> backend = Parse(text);
  if (backend && backend->kind == Backend::Kind::kExternal) {
    backend = check_plugin(*backend).map([&] { return *backend; });
  }
  if (!backend) return Within(Format("backend '{}'", text), backend.error());
  return backend;
}

}  // namespace

Result<Backend> ParseBackend(std::string_view text) { return ParseAndCheck(text, CompletePlugin); }

Result<Backend> ParsePublicBackend(std::string_view text) {
  return ParseAndCheck(text, RefuseCode);
}

bool Covers(const Backend& pattern, const Backend& backend) {
  const auto precision = backend.can_be_baseline() ? Backend::Precision::kFp32 : backend.precision;
  return pattern.kind == backend.kind && (!pattern.precision || pattern.precision == precision) &&
         (!pattern.threads || pattern.threads == backend.threads.value_or(1)) &&
         (pattern.api == GpuApi::kDefault || pattern.api == backend.api) &&
         (!pattern.engine || pattern.engine == backend.engine) &&
         (pattern.name.empty() || pattern.name == backend.name);
}

std::string ToText(const Backend& backend) {
  std::vector<std::string> settings;
  if (backend.threads) settings.push_back(Format("threads={}", *backend.threads));
  if (backend.precision) {
    settings.push_back(
        Format("precision={}", kPrecisions[static_cast<size_t>(*backend.precision)]));
  }
  if (backend.api != GpuApi::kDefault) {
    settings.push_back(Format("api={}", kApis[static_cast<size_t>(backend.api)]));
  }
  if (!backend.name.empty()) {
    settings.push_back(
        Format("{}={}", backend.kind == Backend::Kind::kNnapi ? "device" : "name", backend.name));
  }
  if (!backend.plugin.path.empty()) settings.push_back("path=" + backend.plugin.path);
  if (backend.engine) settings.push_back(Format("engine={}", NameOf(*backend.engine)));
  for (const auto& [key, value] : backend.plugin.settings)
    settings.push_back(Format("{}={}", key, value));
  return Format("{}{}{}", kKinds[static_cast<size_t>(backend.kind)], settings.empty() ? "" : ":",
                Join(settings, ","));
}

std::string PublicText(const Backend& backend) {
  Backend bare = backend;
  bare.plugin = {};
  return ToText(bare);
}

SessionOptions OptionsFor(const Backend& backend, EngineKind default_engine) {
  constexpr std::array kExecutors = {Executor::kXnnpack, Executor::kGpu, Executor::kNpu,
                                     Executor::kNnapi, Executor::kPlugin};
  const bool nnapi = backend.kind == Backend::Kind::kNnapi;
  return {.executor = kExecutors[static_cast<size_t>(backend.kind)],
          .threads = backend.threads.value_or(1),
          .half_precision = backend.precision == Backend::Precision::kFp16,
          .gpu_api = backend.api,
          .engine = nnapi ? EngineKind::kClassic : backend.engine.value_or(default_engine),
          .plugin = backend.plugin,
          .nnapi_device = nnapi ? backend.name : ""};
}

}  // namespace seatrial
