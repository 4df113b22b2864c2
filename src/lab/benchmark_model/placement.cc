#include "lab/benchmark_model/placement.h"

#include "base/text.h"

namespace seatrial::benchmark_model {
namespace {

std::string_view DelegateName(Executor executor) {
  switch (executor) {
    case Executor::kGpu:
      return "GPU";
    case Executor::kNpu:
      return "NPU";
    case Executor::kNnapi:
      return "NNAPI";
    case Executor::kPlugin:
      return "EXTERNAL";
    default:
      return "XNNPACK";
  }
}

std::string NodesLine(const Delegation& delegation) {
  if (delegation.delegated == 0) {
    return Format("Builtin kernels run all {} on the CPU.", Counted(delegation.nodes, "node"));
  }
  std::vector<std::string> left;
  left.reserve(delegation.left_behind.size());
  for (const auto& [op, count] : delegation.left_behind) left.push_back(Format("{} {}", count, op));
  return Format("{} runs {} of {}{}{}.", delegation.delegate, delegation.delegated,
                Counted(delegation.nodes, "node"), left.empty() ? "" : ", and leaves ",
                Join(left, ", "));
}

}  // namespace

Result<> ReportPlacement(const Settings& settings, const Delegation& delegation, Log& log) {
  const std::string_view name = DelegateName(settings.session.executor);
  if (settings.session.executor == Executor::kBuiltinKernels) {
    if (delegation.delegated > 0) {
      return BadInput("--use_xnnpack: this runtime applies {} unasked", delegation.delegate);
    }
  } else if (delegation.delegated == 0) {
    if (!settings.executor_flag.empty()) {
      return Fail(ErrorCode::kUnavailable, "{}: the {} delegate took 0 of {}",
                  settings.executor_flag, name, Counted(delegation.nodes, "node"));
    }
  } else {
    log.Info(Format("{} delegate created.", name));
    log.Info(Format("Explicitly applied {} delegate, and the model graph will be {}.", name,
                    IsWhole(delegation)
                        ? "completely executed by the delegate"
                        : Format("partially executed by the delegate w/ {} delegate kernels",
                                 delegation.partitions)));
  }
  log.Info(NodesLine(delegation));
  return {};
}

}  // namespace seatrial::benchmark_model
