#include "seatrial/model.h"

#include "seatrial/policy.h"
#include "selector/selector.h"

namespace seatrial {
namespace {

using std::chrono::nanoseconds;

// The standard library throws when memory or threads run out.
template <typename Call>
auto Caught(Call call) noexcept -> decltype(call()) {
  try {
    return call();
  } catch (...) {
    using Returned = decltype(call());
    if constexpr (requires { typename Returned::error_type; }) {
      // Short enough to need no memory of its own.
      return Failure(Error{ErrorCode::kUnavailable, "out of memory"});
    } else {
      return Returned();
    }
  }
}

}  // namespace

Result<int64_t> InstallPolicy(std::string_view signed_policy, const Options& options) {
  return Caught([&]() -> Result<int64_t> {
    SEATRIAL_ASSIGN(
        const PolicyHolder holder,
        PolicyHolder::Make(options.state_folder, options.policy.keys, options.policy.app));
    SEATRIAL_ASSIGN(const int64_t version, holder.Install(signed_policy));
    PolicyWatch::Announce();
    return version;
  });
}

Result<Model> Model::Open(const ModelFile& file, Options options) {
  return OpenBest({&file, 1}, nanoseconds(kForever), std::move(options));
}

Result<Model> Model::OpenBest(std::span<const ModelFile> variants, nanoseconds latency_budget,
                              Options options) {
  return Caught([&]() -> Result<Model> {
    SEATRIAL_ASSIGN(auto selector,
                    Selector::Open(variants, latency_budget.count(), std::move(options)));
    return Model(std::move(selector));
  });
}

Model::Model(std::unique_ptr<Selector> selector) : selector_(std::move(selector)) {}
Model::Model(Model&& other) noexcept = default;
Model& Model::operator=(Model&& other) noexcept = default;
Model::~Model() = default;

std::span<const Tensor> Model::inputs() const { return selector_->inputs(); }
std::span<const Tensor> Model::outputs() const { return selector_->outputs(); }

Result<> Model::Run() {
  return Caught([&] { return selector_->Run(); });
}

Result<> Model::Reset() {
  return Caught([&] { return selector_->Reset(); });
}

Selection Model::selection() const {
  return Caught([&] { return selector_->selection(); });
}

void Model::PauseProbe() { selector_->probe().Pause(); }

void Model::ResumeProbe() {
  Caught([&] { selector_->probe().Resume(); });
}

void Model::WaitForProbe() {
  Caught([&] { selector_->WaitForProbe(); });
}

void Model::ReportThermalStatus(ThermalStatus status) { selector_->ReportThermalStatus(status); }

void Model::ReportFrame(nanoseconds duration, nanoseconds deadline) {
  Caught([&] { selector_->ReportFrame(duration > deadline); });
}

std::optional<nanoseconds> Model::SuggestedFrameInterval() const {
  const std::optional<Nanos> interval = selector_->SuggestedFrameInterval();
  return interval ? std::optional(nanoseconds(*interval)) : std::nullopt;
}

void Model::EnableTelemetry(bool enabled) {
  Caught([&] { selector_->EnableTelemetry(enabled); });
}

void Model::RecordStage(std::string_view stage, nanoseconds duration) {
  Caught([&] { selector_->RecordStage(stage, duration.count()); });
}

std::optional<RecentTimes> Model::Recent(std::string_view stage) const {
  return Caught([&]() -> std::optional<RecentTimes> {
    const std::vector<double> samples = selector_->recorder().Recent(stage);
    if (samples.empty()) return std::nullopt;
    const auto at = [&](double q) {
      return nanoseconds(static_cast<Nanos>(SortedQuantile(samples, q)));
    };
    return RecentTimes{samples.size(), at(0.5), at(0.9), at(0.99)};
  });
}

}  // namespace seatrial
