#include "phones/benchmark_tool/log.h"

#include <array>
#include <cmath>

#include "base/folder.h"
#include "base/text.h"
#include "phones/benchmark_tool/transcript.h"

namespace seatrial {
namespace {

using Kind = Backend::Kind;
using Precision = Backend::Precision;

// The tool's name for each kind's delegate.
constexpr std::array<const char*, 5> kProviders = {"XNNPACK", "GPU", "NPU", "NNAPI", "EXTERNAL"};

const char* ProviderOf(Kind kind) { return kProviders[static_cast<size_t>(kind)]; }

bool IsOn(std::string_view value) { return value == "1" || value == "true"; }
bool IsOff(std::string_view value) { return value == "0" || value == "false"; }

// A build that lacks a delegate ignores its flag, and runs on the CPU.
std::string Requested(const Transcript& run, const std::string& label, std::string_view flag) {
  for (const std::string_view ignored : Split(run.ignored_flags, ' ')) {
    if (ignored.starts_with(flag)) return std::string(ignored.substr(flag.size()));
  }
  return run.Parameter(label);
}

Backend PluginOf(const std::string& path, const std::string& options) {
  Backend backend{.kind = Kind::kExternal, .name = FileName(path), .plugin = {path}};
  for (const std::string_view option : Split(options, ';')) {
    const std::vector<std::string_view> parts = Split(option, ':');
    if (parts.size() != 2) continue;  // As the tool does.
    backend.plugin.settings.push_back({std::string(parts[0]), std::string(parts[1])});
  }
  std::sort(backend.plugin.settings.begin(), backend.plugin.settings.end());
  return backend;
}

std::vector<Backend> AcceleratorsOf(const Transcript& run) {
  const auto precision = [](bool half) { return half ? Precision::kFp16 : Precision::kFp32; };
  std::vector<Backend> asked;
  if (IsOn(Requested(run, "use gpu", "--use_gpu="))) {
    const std::string api = run.Parameter("gpu backend");
    asked.push_back({.kind = Kind::kGpu,
                     .precision = precision(!IsOff(run.Parameter("allow lower precision in gpu"))),
                     .api = api == "cl"   ? GpuApi::kOpenCl
                            : api == "gl" ? GpuApi::kOpenGl
                                          : GpuApi::kDefault});
  }
  if (IsOn(Requested(run, "use npu", "--use_npu="))) asked.push_back({Kind::kNpu});
  if (IsOn(Requested(run, "use nnapi", "--use_nnapi="))) {
    asked.push_back({.kind = Kind::kNnapi,
                     .precision = precision(IsOn(run.Parameter("allow fp16 in nnapi")) ||
                                            IsOn(run.Parameter("allow fp16"))),
                     .name = run.Parameter("nnapi accelerator name")});
  }
  const std::string plugin = Requested(run, "external delegate path", "--external_delegate_path=");
  if (!plugin.empty())
    asked.push_back(PluginOf(plugin, run.Parameter("external delegate options")));
  return asked;
}

Backend BackendOf(const Transcript& run, std::span<const Backend> accelerators) {
  Backend backend = accelerators.empty() ? Backend() : accelerators.front();
  const int threads = std::max(ParseInteger<int>(run.Parameter("num threads")).value_or(1), 1);
  if (backend.kind == Kind::kCpu || (threads > 1 && backend.kind != Kind::kExternal))
    backend.threads = threads;
  if (backend.kind == Kind::kCpu && IsOn(run.Parameter("xnnpack_force_fp16")))
    backend.precision = Precision::kFp16;
  return backend;
}

// Why a run's figures belong to no backend; empty if they belong to `backend`.
std::string WhyNoBackend(const Transcript& run, const Backend& backend, size_t accelerators) {
  if (accelerators > 1) return "several accelerators were asked for at once";
  if (ParseBackend(ToText(backend)) != backend)
    return "its settings cannot be written as a backend";
  for (const auto& [name, delegate] : run.delegates) {
    if (name != ProviderOf(backend.kind) && name != "XNNPACK" && name != "FLEX" && delegate.applied)
      return Format("the {} delegate ran", name);
  }
  if (IsOn(run.Parameter("run w/o invoking kernels"))) return "it was a dry run";
  if (backend.kind != Kind::kCpu) return {};
  if (IsOn(run.Parameter("use hexagon"))) return "the Hexagon delegate was asked for";

  // With --verbose the tool echoes "Use xnnpack: [0]" even when its default applies XNNPACK.
  const auto xnnpack = run.delegates.find("XNNPACK");
  const bool seen = xnnpack != run.delegates.end();
  const std::string flag = run.Parameter("use xnnpack");
  if (!seen && IsOff(flag)) return "XNNPACK was off";
  if (!run.finished || IsOn(flag)) return {};
  if (backend.may_use_fp16() && !(seen && xnnpack->second.explicit_choice))
    return "--xnnpack_force_fp16 does nothing without --use_xnnpack=true";
  return seen || run.labels_severity ? "" : "nothing shows that XNNPACK was on";
}

void TakeDelegation(const Transcript::Delegate& delegate, LoggedRun& run) {
  run.delegate = delegate.name;
  run.nodes = delegate.nodes;
  run.delegated = delegate.declined ? 0 : delegate.delegated;
  run.partitions = delegate.declined ? 0 : delegate.kernels;
  // The delegate's pieces alternate with the CPU's, so an odd count does not tell whose are more.
  if (!run.partitions && delegate.pieces && (*delegate.pieces == 1 || *delegate.pieces % 2 == 0))
    run.partitions = std::max(*delegate.pieces / 2, 1);
}

// The final line's mean, with the rest of the summary that agrees with it.
std::optional<LoggedRun::Summary> TimedSummary(const Transcript& run) {
  if (!run.mean) return std::nullopt;
  if (run.summaries.size() < 2) return LoggedRun::Summary{*run.mean};
  const LoggedRun::Summary& last = run.summaries.back();
  // Both have six digits.
  return std::abs(last.mean - *run.mean) <= 1e-5 * last.mean ? std::optional(last) : std::nullopt;
}

std::pair<Status, std::string> Outcome(const Transcript& run, const Backend& backend) {
  const char* provider = ProviderOf(backend.kind);
  const auto found = run.delegates.find(provider);
  const bool known = found != run.delegates.end();
  const std::string error = run.first_error.empty() ? "it does not say why" : run.first_error;
  if (!run.crash.empty()) return {Status::kCrashed, "benchmark_model died: " + run.crash};
  if (run.failed || (known && found->second.failed)) {
    return {run.initialized ? Status::kRunFailed : Status::kInitFailed,
            "benchmark_model failed: " + error};
  }
  if (!run.finished) return {Status::kInterrupted, "the log stops before the run's final line"};
  if (!TimedSummary(run) || !run.init || !run.first_inference)
    return {Status::kInterrupted, "the run's final line is cut short or damaged"};
  if (backend.kind != Kind::kCpu && !known) {
    return {Status::kUnavailable,
            Format("benchmark_model made no {} delegate, and ran on the CPU", provider)};
  }
  const bool declined = known && found->second.declined;
  if (!backend.can_be_baseline() &&
      (declined || (backend.kind != Kind::kCpu && !found->second.applied))) {
    return {Status::kNotDelegated, Format("the {} delegate took no node", provider)};
  }
  if (run.mean == 0) return {Status::kUntried, "it timed nothing, or less than a microsecond"};
  return {Status::kPassed, declined ? "XNNPACK took no node, so the builtin kernels ran"
                                    : "it ran to the end; its outputs were not checked"};
}

// Settings that change the figures and are no part of a backend.
std::vector<std::string> NotesOn(const Transcript& run) {
  std::vector<std::string> notes;
  if (!run.ignored_flags.empty()) notes.push_back("benchmark_model ignored " + run.ignored_flags);
  if (ParseReal(run.Parameter("inter-run delay (seconds)")) > 0 ||
      ParseReal(run.Parameter("number of prorated runs per second")) > 0) {
    notes.emplace_back("some runs had pauses between them");
  }
  if (!run.Parameter("xnnpack_weight_cache_file_path").empty() ||
      !run.Parameter("directory for delegate serialization").empty()) {
    notes.emplace_back("it had a cache, so its start may have been warm");
  }
  return notes;
}

LoggedRun Judge(const Transcript& transcript) {
  const std::vector<Backend> accelerators = AcceleratorsOf(transcript);
  LoggedRun run{.line = transcript.first_line,
                .graph = transcript.Parameter("graph"),
                .graph_megabytes = transcript.graph_megabytes,
                .signature = transcript.Parameter("signature to run"),
                .shapes = transcript.Parameter("input shapes"),
                .backend = BackendOf(transcript, accelerators),
                .notes = NotesOn(transcript),
                .profiled = IsOn(transcript.Parameter("enable op profiling")) ||
                            !transcript.profile.ops().empty()};
  if (run.graph.empty()) run.graph = transcript.loaded_graph;
  run.reason = WhyNoBackend(transcript, run.backend, accelerators.size());
  if (!run.reason.empty()) return run;

  std::tie(run.status, run.reason) = Outcome(transcript, run.backend);
  const auto delegate = transcript.delegates.find(ProviderOf(run.backend.kind));
  if (delegate != transcript.delegates.end()) TakeDelegation(delegate->second, run);
  if (run.status != Status::kPassed) return run;
  run.latency = TimedSummary(transcript).value_or(LoggedRun::Summary());
  run.init = transcript.init.value_or(0);
  run.first_inference = transcript.first_inference.value_or(0);
  if (const auto memory = transcript.memory_mebibytes)
    run.memory_delta_bytes = std::llround(*memory * (1 << 20));
  run.profile = transcript.profile.ops();
  return run;
}

}  // namespace

Result<std::vector<LoggedRun>> ParseBenchmarkLog(std::string_view text) {
  std::vector<LoggedRun> runs;
  SEATRIAL_TRY(ReadTranscripts(text, [&](const Transcript& transcript) -> Result<> {
    if (runs.size() == kMaxLoggedRuns) return BadInput("has more than {} runs", kMaxLoggedRuns);
    runs.push_back(Judge(transcript));
    return {};
  }));
  return runs;
}

}  // namespace seatrial
