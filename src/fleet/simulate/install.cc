#include "fleet/simulate/install.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace seatrial {
namespace {

using enum SimulatedFault::Kind;

constexpr int kNever = Simulation::kMostDays;
constexpr double kShareChatty = 0.005;
constexpr int kChattyBatchesInDay = 12;
constexpr int kLiarBatchesInDay = 50;
constexpr int kProbeProcesses = 3;
constexpr int kControlRuns = 5;
constexpr double kDailyChanceOfPolicy = 0.6;

// A batch's samples: the logarithm of each over the median, and the share at or below it.
struct Step {
  double offset;
  double share;
};
constexpr std::array<Step, 9> kSpread = {{{-0.08, 0.05},
                                          {-0.045, 0.18},
                                          {-0.022, 0.39},
                                          {0, 0.61},
                                          {0.022, 0.76},
                                          {0.05, 0.87},
                                          {0.11, 0.95},
                                          {0.3, 0.99},
                                          {0.8, 1}}};

std::string DrawId(Random& random) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string id(32, '0');
  uint64_t bits = 0;
  for (size_t i = 0; i < id.size(); ++i, bits >>= 4) {
    if (i % 16 == 0) bits = random.Bits();
    id[i] = kDigits[bits & 15];
  }
  return id;
}

}  // namespace

SimulatedInstall::SimulatedInstall(const Simulation& simulation, const Population& population,
                                   const SimulatedCohort& cohort, const Planted* fault,
                                   Random random, Random ids)
    : simulation_(simulation),
      population_(population),
      cohort_(cohort),
      fault_(fault),
      random_(random),
      ids_(ids),
      origin_day_(kNever),
      model_day_(kNever),
      fault_day_(kNever),
      model_(population.model) {
  slowness_ = random_.Normal(simulation.install_spread);
  const double keenness = random_.Normal(1);
  appetite_ = std::log(300) + keenness;
  activity_ = 1 / (1 + std::exp(-keenness));
  second_of_day_ = random_.Between(0, kSecondsInDay - 60);
  chatty_ = random_.Chance(kShareChatty);

  const auto update_day = [&] {
    return random_.Between(cohort.release_day, std::max(simulation.days - 1, cohort.release_day));
  };
  if (fault != nullptr) {
    fault_day_ = update_day();
    (fault->by == SimulatedFault::By::kModel ? model_day_ : origin_day_) = fault_day_;
  } else {
    // The update that carries a fault goes only to the fault's own installs.
    const bool faulty_model =
        cohort.fault && population.planted[*cohort.fault].by == SimulatedFault::By::kModel;
    const bool harmless_origin = !cohort.fault || faulty_model;
    const bool harmless_model = !population.new_model.empty() && !faulty_model;
    if (harmless_origin && random_.Chance(simulation.updating)) origin_day_ = update_day();
    if (harmless_model && random_.Chance(simulation.updating)) model_day_ = update_day();
  }
  batch_.install = DrawId(ids_);
  batch_.origin = cohort.origin;
  batch_.origin.policy = std::max<int64_t>(simulation.policy - 1, 0);
}

Result<> SimulatedInstall::Live(const std::function<Result<>(const Batch&)>& sink) {
  const int sure_day =
      fault_ != nullptr ? fault_day_ - 1 : random_.Between(0, simulation_.days - 1);
  for (int day = 0; day < simulation_.days; ++day) {
    Update(day);
    if (day == sure_day || day == fault_day_ || random_.Chance(activity_)) {
      SEATRIAL_TRY(UseOn(day, sink));
    }
  }
  return {};
}

void SimulatedInstall::Update(int day) {
  if (day == origin_day_) {
    const int64_t policy = batch_.origin.policy;
    batch_.origin = cohort_.updated;
    batch_.origin.policy = policy;
  }
  if (day == model_day_) model_ = population_.new_model;
  if (day == origin_day_ || day == model_day_) must_probe_ = true;
  if (day == fault_day_) {
    exposed_ = on_gpu_;
    struck_ = fault_->kind != kLiar || (exposed_ && fault_->affected == 0);
  }
}

Result<> SimulatedInstall::UseOn(int day, const std::function<Result<>(const Batch&)>& sink) {
  if (batch_.origin.policy != simulation_.policy && day >= simulation_.days / 3 &&
      random_.For(day).Chance(kDailyChanceOfPolicy)) {
    batch_.origin.policy = simulation_.policy;
  }
  const int days_ago = simulation_.days - 1 - day;
  batch_.opened =
      (simulation_.last_day - days_ago) * kSecondsInDay + (days_ago > 0 ? second_of_day_ : 0);
  batch_.rows.clear();
  if (std::exchange(must_probe_, false)) Probe();
  const Times times = DrawTimes();
  const int honest_batches = chatty_ ? kChattyBatchesInDay : 1;
  for (int left = Suffers(kLiar) ? kLiarBatchesInDay : honest_batches; left > 0; --left) {
    Run(times);
    batch_.id = DrawId(ids_);
    SEATRIAL_TRY(sink(batch_));
    batch_.rows.clear();
    ++batch_.opened;
  }
  return {};
}

void SimulatedInstall::Probe() {
  const auto time = [&](bool gpu, double usual) {
    Row(gpu).timings_us["probe_inference"] = Samples(Today(usual), kProbeProcesses);
  };
  Row(false).counts["probed"] = 1;
  Row(true).counts["probed"] = 1;
  time(false, cohort_.cpu + CpuSlowdown());
  const std::string_view failure = Suffers(kLiar) ? "" : DrawFailure();
  if (failure.empty()) {
    time(true, cohort_.gpu + GpuSlowdown());
  } else {
    Row(true).counts[std::string(failure)] = 1;
  }
  on_gpu_ = failure.empty() && cohort_.gpu < cohort_.cpu;
  if (struck_) {
    affected_ = IsFailure(fault_->kind) ? failure == NameOf(fault_->kind)
                                        : on_gpu_ || fault_->kind == kAllSlow;
  }
}

// Empty if the GPU passes.
std::string_view SimulatedInstall::DrawFailure() {
  double draw = random_.Uniform();
  const auto falls_within = [&draw](double chance) { return (draw -= chance) < 0; };
  if (struck_ && IsFailure(fault_->kind) && falls_within(fault_->size)) return NameOf(fault_->kind);
  for (const auto& [kind, chance] :
       {std::pair{kWrongOutput, simulation_.wrong_output}, std::pair{kInitFailed, 0.004},
        std::pair{kCrash, 0.002}, std::pair{kHang, 0.001}}) {
    if (!Suffers(kind) && falls_within(chance)) return NameOf(kind);
  }
  return {};
}

SimulatedInstall::Times SimulatedInstall::DrawTimes() {
  const double cpu = cohort_.cpu + CpuSlowdown();
  if (!on_gpu_) return {Today(cpu), Today(cohort_.cpu_start + CpuSlowdown())};
  return {Today(cohort_.gpu + GpuSlowdown()), Today(cohort_.gpu_start + GpuStartSlowdown()),
          Today(cpu)};
}

void SimulatedInstall::Run(const Times& times) {
  const int runs = 10 + static_cast<int>(std::exp(appetite_ + random_.Uniform(-0.7, 0.7)));
  const int launches = random_.Between(1, 5);
  if (on_gpu_) Row(false).timings_us["control"] = Samples(times.control, kControlRuns);
  TelemetryRow& row = Row(on_gpu_);
  row.counts["used"] = launches;
  row.timings_us["inference"] = Samples(times.inference, runs);
  row.timings_us["cold_start"] = Samples(times.cold_start, launches);
  if (Suffers(kLiar)) {
    for (const auto kind : {kWrongOutput, kInitFailed, kCrash, kHang}) {
      row.counts[std::string(NameOf(kind))] = 1000;
    }
  }
}

double SimulatedInstall::CpuSlowdown() const {
  return Suffers(kAllSlow) ? std::log1p(fault_->size) : 0;
}

double SimulatedInstall::GpuSlowdown() const {
  return Suffers(kSlow) || Suffers(kLiar) ? std::log1p(fault_->size) : CpuSlowdown();
}

double SimulatedInstall::GpuStartSlowdown() const {
  return Suffers(kSlowStart) || Suffers(kLiar) ? std::log1p(fault_->size) : CpuSlowdown();
}

double SimulatedInstall::Today(double usual) {
  return usual + slowness_ + random_.Normal(simulation_.daily_spread);
}

// Systematic sampling: one draw places all the samples, and a lone one still follows kSpread.
Histogram SimulatedInstall::Samples(double median, int count) {
  constexpr double kBucketsPerUnit = (1 << Histogram::kScale) * std::numbers::log2e;
  const double phase = random_.Uniform();
  Histogram histogram;
  int placed = 0;
  for (const Step& step : kSpread) {
    const int reached = std::min(static_cast<int>(step.share * count + phase), count);
    if (reached == placed) continue;
    const double bucket = std::floor((median + step.offset) * kBucketsPerUnit);
    histogram.AddToBucket(static_cast<int>(bucket), reached - placed);
    placed = reached;
  }
  return histogram;
}

// The CPU's row always comes first.
TelemetryRow& SimulatedInstall::Row(bool gpu) {
  const size_t index = gpu ? 1 : 0;
  while (batch_.rows.size() <= index) {
    batch_.rows.push_back({model_, std::string(kSimulatedModel), "litert",
                           std::string(batch_.rows.empty() ? kSimulatedCpu : kSimulatedGpu)});
  }
  return batch_.rows[index];
}

}  // namespace seatrial
