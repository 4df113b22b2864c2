#include "lab/benchmark_model/benchmark.h"

#include <optional>

#include "base/text.h"
#include "device/process_usage.h"
#include "engine/runtimes.h"
#include "lab/benchmark_model/log.h"
#include "lab/benchmark_model/op_profile.h"
#include "lab/benchmark_model/placement.h"
#include "lab/benchmark_model/settings.h"
#include "lab/benchmark_model/weight_cache.h"
#include "lab/installation.h"
#include "model/tflite_reader.h"

namespace seatrial::benchmark_model {
namespace {

constexpr std::string_view kCacheFlag = "--xnnpack_weight_cache_file_path";

// In the unit that Google's tool calls MB. 0 where the system does not tell.
double PeakMemory() {
  const MemoryUse use = ReadMemoryUse(LocalSystem()).value_or(MemoryUse{});
  return static_cast<double>(use.peak_resident) / (1 << 20);
}

// What counts as initialisation. Google's tool has its runtime linked in, so loading ours does not.
struct StartUp {
  Nanos time = 0;
  double memory = 0;

  Result<> Count(const auto& step) {
    const double memory_before = PeakMemory();
    const Nanos start = Now();
    SEATRIAL_TRY(step());
    time += Now() - start;
    memory += PeakMemory() - memory_before;
    return {};
  }
};

class Benchmark {
 public:
  Benchmark(Settings settings, Log& log) : settings_(std::move(settings)), log_(log) {}

  Result<Ending> Run() {
    const Result<> read = start_up_.Count([this] { return ReadModel(); });
    if (!read) return Within("--graph", read.error());
    log_.Info(Format("Loaded model {}", settings_.graph));
    if (settings_.list_signatures) {
      log_.Info(Format("The Model contains {} signature key(s).", graph_.entry_points.size()));
      for (const auto& entry : graph_.entry_points) log_.Info("-> Signature Key: " + entry.key);
      return Ending::kDone;
    }
    SEATRIAL_TRY(ChooseCall());
    for (const std::string& warning : settings_.warnings) log_.Warn(warning);
    SEATRIAL_TRY(LoadRuntime());
    SEATRIAL_TRY(start_up_.Count([this] { return Open(); }));
    SEATRIAL_TRY(ReportPlacement(settings_, session_->delegation(), log_));
    if (settings_.require_full_delegation && !IsWhole(session_->delegation())) {
      return Ending::kNotFullyDelegated;
    }
    SEATRIAL_ASSIGN(const int64_t runs, Measure());
    SEATRIAL_TRY(SaveOutputs());
    if (settings_.profile != ProfileFormat::kNone && runs > 0) {
      const Result<> profiled = Profile();
      if (!profiled) return Within("--enable_op_profiling", profiled.error());
    }
    session_.reset();
    if (cache_) SEATRIAL_TRY(cache_->Seal());
    return Ending::kDone;
  }

 private:
  Result<> ReadModel() {
    SEATRIAL_ASSIGN(MappedFile file, MappedFile::Open(settings_.graph));
    SEATRIAL_ASSIGN(graph_, ReadTflite(file.bytes()));
    model_ = std::make_shared<ModelSource>(ModelSource{std::move(file)});
    return CheckRunnable(graph_);
  }

  Result<> ChooseCall() {
    if (settings_.signature.empty() && graph_.entry_points.size() > 1) {
      std::vector<std::string> keys;
      keys.reserve(graph_.entry_points.size());
      for (const auto& entry : graph_.entry_points) keys.push_back(entry.key);
      return BadInput("--signature_to_run_for: the model has {}; name one", Join(keys, ", "));
    }
    Result<Signature> found = FindSignature(graph_, settings_.signature);
    if (!found) {
      return Within(settings_.signature.empty() ? "--graph" : "--signature_to_run_for",
                    found.error());
    }
    model_->signature = std::move(*found);
    SEATRIAL_ASSIGN(settings_.layers, FitInputLayers(std::move(settings_.layers), graph_,
                                                     model_->signature, settings_.warnings));
    return {};
  }

  Result<> LoadRuntime() {
    SEATRIAL_ASSIGN(const Installation installation, FindInstallation({}));
    SEATRIAL_ASSIGN(const Runtimes runtimes, FindRuntimes(installation.runtime_folders));
    const ModelTraits traits = TraitsOf(graph_);
    const Result<> runnable = CheckEngineFor(runtimes, traits);
    if (!runnable) return Within("--graph", runnable.error());
    SessionOptions& options = settings_.session;
    options.engine = options.executor == Executor::kNnapi ? EngineKind::kClassic
                                                          : DefaultEngine(runtimes, traits);
    const bool cached = !options.weight_cache_file.empty();
    if (options.engine == EngineKind::kClassic &&
        (cached || (options.on_cpu() && options.half_precision))) {
      return BadInput("{}: the classic engine, which runs this model, cannot honour it",
                      cached ? kCacheFlag : "--xnnpack_force_fp16");
    }
    auto engine = LoadEngine(runtimes, options.engine);
    if (!engine) return Blame(engine.error());
    engine_ = std::move(*engine);
    const std::string library = LibraryOf(runtimes, options.engine);
    log_.Info(Format("seatrial {} on {}", SEATRIAL_VERSION, library));
    return cached ? VetCache(library) : Result<>();
  }

  Result<> VetCache(const std::string& library) {
    std::string purpose =
        Format("{}\n{}\n{}", StampOf(settings_.graph), StampOf(library), model_->signature.index);
    for (const TensorSpec& input : model_->signature.inputs)
      purpose += " " + FormatShape(input.shape);
    const auto state = cache_.emplace(settings_.session.weight_cache_file, purpose).Vet();
    if (!state) return Within(kCacheFlag, state.error());
    if (*state == WeightCache::State::kStale) log_.Warn("The weight cache was stale.");
    log_.Info(*state == WeightCache::State::kSound ? "Reusing the weight cache."
                                                   : "Building the weight cache.");
    return {};
  }

  // The runtime does not say which of the flags it turned down.
  Failure Blame(const Error& error) const {
    if (!settings_.session.on_cpu()) return Within(settings_.executor_flag, error);
    if (settings_.session.half_precision) return Within("--xnnpack_force_fp16", error);
    const bool reshaped = !settings_.layers.empty() && !settings_.layers[0].name.empty();
    return reshaped ? Within("--graph with this --input_layer_shape",
                             Error{ErrorCode::kBadInput, error.message})
                    : Failure(error);
  }

  Result<> Open() {
    session_.reset();
    auto session = engine_->Open(model_, settings_.session);
    if (!session) return Blame(session.error());
    session_ = std::move(*session);
    if (!buffers_) buffers_.emplace(model_->signature.inputs, session_->outputs());
    return session_->Bind(*buffers_);
  }

  Result<RunTimes> TimeAndLog(const Phase& phase) {
    log_.Info(
        Format("Running benchmark for at least {} iterations and at least {:g} seconds but "
               "terminate if exceeding {:g} seconds.",
               phase.min_runs, phase.min_seconds, phase.max_seconds));
    SEATRIAL_TRY(log_.status());
    SEATRIAL_ASSIGN(RunTimes times, TimePhase(phase, [this] { return session_->Run(); }));
    log_.Info(times.CountLine());
    log_.Write("\n");
    return times;
  }

  // Returns the number of measured runs.
  Result<int64_t> Measure() {
    const double memory_at_start = PeakMemory() - start_up_.memory;
    log_.Info(Format("The input model file size (MB): {:g}",
                     static_cast<double>(model_->file.bytes().size()) / 1e6));
    const int64_t init_us = WholeMicros(start_up_.time);
    log_.Info(Format("Initialized session in {:g}ms.", static_cast<double>(init_us) / 1e3));
    for (size_t i = 0; i < settings_.layers.size(); ++i) {
      SEATRIAL_TRY(
          FillInput(model_->signature.inputs[i], settings_.layers[i], buffers_->inputs()[i]));
    }
    SEATRIAL_ASSIGN(
        const Moments warm_up,
        TimeAndLog(settings_.warm_up).map([](const RunTimes& times) { return times.moments(); }));
    SEATRIAL_ASSIGN(const RunTimes measured, TimeAndLog(settings_.measured));
    const double peak = PeakMemory();

    if (measured.moments().count() > 0) log_.Info(measured.SpreadLine());
    log_.Info(
        Format("Inference timings in us: Init: {}, First inference: {}, Warmup (avg): {:g}, "
               "Inference (avg): {:g}",
               init_us, WholeMicros(warm_up.first()), InMicros(warm_up.mean()),
               InMicros(measured.moments().mean())));
    if (peak > 0) {
      log_.Info("Note: the footprint below includes this tool's own buffers.");
      log_.Info(
          Format("Memory footprint delta from the start of the tool (MB): init={:g} overall={:g}",
                 start_up_.memory, peak - memory_at_start));
    }
    if (peak > 0 && settings_.report_peak_memory) {
      log_.Info(Format("Overall peak memory footprint (MB) via periodic monitoring: {:g}", peak));
    }
    return measured.moments().count();
  }

  Result<> SaveOutputs() const {
    if (settings_.outputs_file.empty()) return {};
    std::string bytes;
    for (const ByteView output : buffers_->outputs()) bytes += AsText(output);
    return ReplaceFile(settings_.outputs_file, bytes);
  }

  // A profiler slows every run, so it gets a session and a pass of its own.
  Result<> Profile() {
    settings_.session.profile = true;
    SEATRIAL_TRY(Open());
    Phase phase = settings_.warm_up;
    phase.min_seconds = 0;
    SEATRIAL_TRY(TimePhase(phase, [this] { return session_->Run(); }));
    OpProfile profile;
    SEATRIAL_TRY(TimePhase(settings_.measured, [&]() -> Result<> {
      SEATRIAL_ASSIGN(const std::vector<OpTime> times, session_->Profile(1));
      profile.AddRun(graph_, times);
      return {};
    }));
    if (profile.groups().empty()) return Fail(ErrorCode::kUnavailable, "the runtime timed no op");
    const std::string report =
        settings_.profile == ProfileFormat::kProto
            ? ProfileProto(profile)
            : ProfileTables(profile, settings_.profile == ProfileFormat::kCsv);
    if (!settings_.profile_file.empty()) return ReplaceFile(settings_.profile_file, report);
    log_.Write("INFO: " + report);
    return {};
  }

  Settings settings_;
  Log& log_;
  StartUp start_up_;
  Graph graph_;
  std::shared_ptr<ModelSource> model_;
  std::shared_ptr<const Engine> engine_;
  std::optional<WeightCache> cache_;
  std::optional<HostBuffers> buffers_;
  std::unique_ptr<Session> session_;
};

}  // namespace

Result<Ending> Run(std::span<const std::string> arguments) {
  SEATRIAL_ASSIGN(const Flags flags, Flags::Parse(arguments));
  Log log;
  Ending ending = Ending::kDone;
  if (flags.on("help")) {
    log.Write(Usage());
  } else {
    SEATRIAL_ASSIGN(Settings settings, SettingsFrom(flags));
    log.Info("STARTING!");
    for (const std::string& line : flags.Echo()) log.Info(line);
    SEATRIAL_ASSIGN(ending, Benchmark(std::move(settings), log).Run());
  }
  SEATRIAL_TRY(log.status());
  return ending;
}

}  // namespace seatrial::benchmark_model
