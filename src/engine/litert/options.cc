#include "engine/litert/options.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/folder.h"
#include "base/text.h"

namespace seatrial::litert {
namespace {

using Option = EnvironmentOption;

constexpr int kWarningLevel = 2;

int AcceleratorMask(Executor executor) {
  if (executor == Executor::kGpu) return kGpu;
  return executor == Executor::kNpu ? kNpu : kCpu;
}

bool HasFileStartingWith(const std::string& folder, std::string_view prefix) {
  const std::vector<std::string> names = ListFolder(folder);
  return std::any_of(names.begin(), names.end(),
                     [&](const std::string& name) { return name.starts_with(prefix); });
}

bool IsRegistered(const Api& api, Handle environment, int hardware) {
  size_t count = 0;
  if (api.count_accelerators(environment, &count) != kOk) return false;
  for (size_t i = 0; i < count; ++i) {
    Handle accelerator = nullptr;
    int mask = 0;
    if (api.get_accelerator(environment, i, &accelerator) == kOk &&
        api.get_accelerator_hardware(accelerator, &mask) == kOk && (mask & hardware) != 0) {
      return true;
    }
  }
  return false;
}

// Settings are text with no escapes, so a folder that would need one goes without a cache.
bool CanCache(const SessionOptions& options) {
  return !options.cache_folder.empty() &&
         options.cache_folder.find_first_of("\"\n\r") == std::string::npos;
}

std::string CpuSettings(const SessionOptions& options) {
  std::string text = Format("num_threads = {}\n", options.threads);
  // XNNPACK would take its pick of the nodes before a plug-in saw them.
  if (options.executor == Executor::kBuiltinKernels || options.executor == Executor::kPlugin ||
      !options.xnnpack_takes_the_rest) {
    text += "kernel_mode = \"builtin\"\n";
  }
  if (options.executor == Executor::kReferenceKernels) text += "kernel_mode = \"reference\"\n";
  if (options.executor != Executor::kXnnpack) return text;
  // The flags replace the default 3, signed and unsigned 8-bit kernels; 4 forces fp16.
  if (options.half_precision) text += "flags = 7\n";
  // XNNPACK aborts when asked to cache weights that it has converted to fp16.
  if (options.half_precision) return text;
  if (!options.weight_cache_file.empty()) {
    text += Format("weight_cache_file_path = \"{}\"\n", options.weight_cache_file);
  } else if (CanCache(options)) {
    text += Format("weight_cache_file_path = \"{}/weights\"\n", options.cache_folder);
  }
  return text;
}

std::string GpuSettings(const SessionOptions& options) {
  std::string text = Format("precision = {}\n", options.half_precision ? 1 : 2);
  if (options.gpu_api != GpuApi::kDefault) {
    text += Format("backend = {}\n", static_cast<int>(options.gpu_api));
  }
  if (CanCache(options)) {
    text +=
        Format("serialization_dir = \"{}\"\nmodel_cache_key = \"shaders\"\n", options.cache_folder);
  }
  return text;
}

}  // namespace

Result<Owned> MakeEnvironment(const Api& api, const SessionOptions& options) {
  const auto text = [](Option::Tag tag, const std::string& value) {
    Option option{tag, {Option::kText, {}}};
    option.value.text = value.c_str();
    return option;
  };
  const int hardware = AcceleratorMask(options.executor);
  std::vector<Option> list = {
      text(Option::kAcceleratorFolder, api.folder),
      {Option::kHardwareToRegister, {Option::kInteger, {hardware | kCpu}}},
      {Option::kLogLevel, {Option::kInteger, {kWarningLevel}}},
  };
  if (hardware == kNpu) {
    if (!HasFileStartingWith(api.folder, "libLiteRtDispatch")) {
      return Fail(ErrorCode::kUnavailable, "no NPU dispatch library is beside {}",
                  Api::kLibraryName);
    }
    list.push_back(text(Option::kDispatchFolder, api.folder));
    list.push_back(text(Option::kCompilerPluginFolder, api.folder));
    if (CanCache(options)) list.push_back(text(Option::kCompilerCacheFolder, options.cache_folder));
  }

  Handle handle = nullptr;
  SEATRIAL_TRY(Check(api.create_environment(static_cast<int>(list.size()), list.data(), &handle),
                     "starting the runtime"));
  Owned environment(handle, api.destroy_environment);
  if (hardware != kCpu && !IsRegistered(api, handle, hardware)) {
    return Fail(ErrorCode::kUnavailable, "the runtime found no {} accelerator library that loads",
                hardware == kGpu ? "GPU" : "NPU");
  }
  return environment;
}

Result<Owned> MakeCompileOptions(const Api& api, const SessionOptions& options) {
  constexpr std::string_view kStep = "setting options";
  Handle handle = nullptr;
  SEATRIAL_TRY(Check(api.create_options(&handle), kStep));
  Owned owned(handle, api.destroy_options);
  SEATRIAL_TRY(Check(api.set_hardware(handle, AcceleratorMask(options.executor) | kCpu), kStep));

  const auto add = [&](const char* name, const std::string& settings) -> Result<> {
    Handle block = nullptr;
    SEATRIAL_TRY(
        Check(api.create_block(name, ::strdup(settings.c_str()), std::free, &block), kStep));
    return Check(api.add_block(handle, block), kStep);
  };
  // Releases differ on this block's name, and ignore a block that they do not know.
  for (const char* name : {"cpu_options", "cpu_delegate", "xnnpack"}) {
    SEATRIAL_TRY(add(name, CpuSettings(options)));
  }
  if (options.executor == Executor::kGpu) SEATRIAL_TRY(add("gpu_options", GpuSettings(options)));
  // Always sent: its mere presence changes how composite ops are inlined.
  SEATRIAL_TRY(add("runtime_options_string", Format("enable_profiling = {}\n", options.profile)));
  return owned;
}

}  // namespace seatrial::litert
