#include "lab/benchmark_model/settings.h"

#include <unistd.h>

#include <array>
#include <filesystem>

#include "base/folder.h"
#include "base/text.h"
#include "trial/backend.h"

namespace seatrial::benchmark_model {
namespace {

constexpr std::array kAccelerators = {
    std::pair("use_gpu", Executor::kGpu), std::pair("use_nnapi", Executor::kNnapi),
    std::pair("use_npu", Executor::kNpu), std::pair("external_delegate_path", Executor::kPlugin)};

// A flag, and the one without which it does nothing. Scripts that sweep the second often keep the
// first, so that is no error.
constexpr std::array kDependents = {
    std::pair("gpu_precision_loss_allowed", "use_gpu"),
    std::pair("gpu_backend", "use_gpu"),
    std::pair("nnapi_accelerator_name", "use_nnapi"),
    std::pair("nnapi_allow_fp16", "use_nnapi"),
    std::pair("external_delegate_options", "external_delegate_path"),
    std::pair("op_profiling_output_mode", "enable_op_profiling"),
    std::pair("op_profiling_output_file", "enable_op_profiling"),
    std::pair("profiling_output_csv_file", "enable_op_profiling")};

Failure Refuse(const Flags& flags, std::string_view name, std::string_view why) {
  return BadInput("--{}={}: {}", name, flags.text(name), why);
}

Result<std::string> WritablePath(const Flags& flags, std::string_view name) {
  std::string path(flags.text(name));
  if (path.empty()) return path;
  std::error_code unknown;
  if (std::filesystem::is_directory(path, unknown)) return Refuse(flags, name, "is a folder");
  if (std::filesystem::equivalent(path, flags.text("graph"), unknown)) {
    return Refuse(flags, name, "would overwrite the model");
  }
  if (::access((Exists(path) ? path : ParentFolder(path)).c_str(), W_OK) != 0) {
    return FailWithErrno(ErrorCode::kBadInput, Format("--{}={}", name, path));
  }
  return path;
}

Result<GpuApi> GpuApiOf(const Flags& flags) {
  const std::string_view name = flags.text("gpu_backend");
  if (name.empty()) return GpuApi::kDefault;
  if (name == "cl" || name == "opencl") return GpuApi::kOpenCl;
  if (name == "gl" || name == "opengl") return GpuApi::kOpenGl;
  if (name == "webgpu") return GpuApi::kWebGpu;
  return Refuse(flags, "gpu_backend", "must be cl, gl or webgpu");
}

Result<Plugin> PluginOf(const Flags& flags) {
  Plugin plugin{std::string(flags.text("external_delegate_path"))};
  for (const std::string_view option : Split(flags.text("external_delegate_options"), ';')) {
    if (option.empty()) continue;
    const size_t colon = option.find(':');
    if (colon == 0 || colon == option.npos) {
      return Refuse(flags, "external_delegate_options", Format("'{}' is not KEY:VALUE", option));
    }
    plugin.settings.push_back(
        {std::string(option.substr(0, colon)), std::string(option.substr(colon + 1))});
  }
  return plugin;
}

Result<> ChooseExecutor(const Flags& flags, Settings& settings) {
  SessionOptions& session = settings.session;
  for (const auto& [name, executor] : kAccelerators) {
    if (!flags.changed(name)) continue;
    if (!session.on_cpu()) {
      return BadInput("--{}: cannot go with {}, as a model runs on one accelerator", name,
                      settings.executor_flag);
    }
    session.executor = executor;
    settings.executor_flag = Format("--{}", name);
  }
  session.xnnpack_takes_the_rest = flags.on("use_xnnpack");
  if (!flags.given("use_xnnpack")) return {};
  if (session.executor == Executor::kPlugin && flags.on("use_xnnpack")) {
    return BadInput("--use_xnnpack: builtin kernels run what an external delegate leaves");
  }
  if (session.on_cpu()) {
    settings.executor_flag = "--use_xnnpack";
    if (!flags.on("use_xnnpack")) session.executor = Executor::kBuiltinKernels;
  }
  return {};
}

Result<> TuneExecutor(const Flags& flags, SessionOptions& session) {
  const double threads = flags.number("num_threads");
  if (threads < -1 || threads > Backend::kMaxThreads) {
    return Refuse(flags, "num_threads", Format("must be from -1 to {}", Backend::kMaxThreads));
  }
  session.threads = std::max(static_cast<int>(threads), 1);
  SEATRIAL_ASSIGN(session.gpu_api, GpuApiOf(flags));
  SEATRIAL_ASSIGN(session.plugin, PluginOf(flags));
  session.nnapi_device = flags.text("nnapi_accelerator_name");
  session.half_precision =
      flags.on(session.executor == Executor::kGpu     ? "gpu_precision_loss_allowed"
               : session.executor == Executor::kNnapi ? "nnapi_allow_fp16"
                                                      : "xnnpack_force_fp16");

  constexpr const char* kCache = "xnnpack_weight_cache_file_path";
  for (const char* name : {"xnnpack_force_fp16", kCache}) {
    if (flags.changed(name) && session.executor != Executor::kXnnpack) {
      return BadInput("--{}: needs XNNPACK on, and no accelerator", name);
    }
  }
  if (flags.changed(kCache) && session.half_precision) {
    return Refuse(flags, kCache, "cannot go with --xnnpack_force_fp16, as XNNPACK would abort");
  }
  if (flags.text(kCache).find_first_of("\"\n\r") != std::string_view::npos) {
    return Refuse(flags, kCache, "LiteRT takes no path with a quote or a line break");
  }
  SEATRIAL_ASSIGN(session.weight_cache_file, WritablePath(flags, kCache));
  return {};
}

Result<Phase> PhaseOf(const Flags& flags, const char* runs, const char* seconds) {
  for (const char* name : {runs, "max_secs"}) {
    if (flags.number(name) < 0) return Refuse(flags, name, "cannot be negative");
  }
  const bool dry = flags.on("dry_run");
  return Phase{.min_runs = dry ? 0 : static_cast<int64_t>(flags.number(runs)),
               .min_seconds = dry ? -1 : flags.number(seconds),
               .max_seconds = flags.number("max_secs"),
               .delay_seconds = flags.number("run_delay"),
               .frequency = flags.number("run_frequency")};
}

Result<> ChooseProfile(const Flags& flags, Settings& settings) {
  constexpr const char* kMode = "op_profiling_output_mode";
  const std::string_view mode = flags.text(kMode);
  if (mode != "stdout" && mode != "csv" && mode != "proto") {
    return Refuse(flags, kMode, "must be stdout, csv or proto");
  }
  if (!flags.on("enable_op_profiling")) return {};
  const bool csv_file = flags.changed("profiling_output_csv_file");
  if (csv_file && (mode == "proto" || flags.changed("op_profiling_output_file"))) {
    return Refuse(flags, "profiling_output_csv_file", "cannot go with another mode or file");
  }
  SEATRIAL_ASSIGN(
      settings.profile_file,
      WritablePath(flags, csv_file ? "profiling_output_csv_file" : "op_profiling_output_file"));
  settings.profile = csv_file || mode == "csv" ? ProfileFormat::kCsv : ProfileFormat::kTables;
  if (mode != "proto") return {};
  if (settings.profile_file.empty())
    return Refuse(flags, kMode, "needs --op_profiling_output_file");
  settings.profile = ProfileFormat::kProto;
  return {};
}

}  // namespace

Result<Settings> SettingsFrom(const Flags& flags) {
  Settings settings{.graph = std::string(flags.text("graph")),
                    .signature = std::string(flags.text("signature_to_run_for")),
                    .list_signatures = flags.on("list_signatures"),
                    .require_full_delegation = flags.on("require_full_delegation"),
                    .report_peak_memory = flags.on("report_peak_memory_footprint")};
  if (settings.graph.empty()) return BadInput("--graph=MODEL is required; --help lists the flags");
  SEATRIAL_ASSIGN(settings.layers, ParseInputLayers(flags));
  SEATRIAL_TRY(ChooseExecutor(flags, settings));
  SEATRIAL_TRY(TuneExecutor(flags, settings.session));
  SEATRIAL_ASSIGN(settings.warm_up, PhaseOf(flags, "warmup_runs", "warmup_min_secs"));
  SEATRIAL_ASSIGN(settings.measured, PhaseOf(flags, "num_runs", "min_secs"));
  SEATRIAL_TRY(ChooseProfile(flags, settings));
  if (flags.on("dry_run") && !flags.text("output_filepath").empty())
    return Refuse(flags, "output_filepath", "has nothing to hold after --dry_run");
  if (flags.on("dry_run") && flags.on("enable_op_profiling"))
    settings.warnings.emplace_back("--dry_run runs nothing, so there is no profile");
  SEATRIAL_ASSIGN(settings.outputs_file, WritablePath(flags, "output_filepath"));
  for (const auto& [name, needed] : kDependents) {
    if (flags.changed(name) && !flags.changed(needed)) {
      settings.warnings.push_back(Format("--{} has no effect without --{}", name, needed));
    }
  }
  return settings;
}

}  // namespace seatrial::benchmark_model
