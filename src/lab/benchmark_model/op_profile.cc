#include "lab/benchmark_model/op_profile.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace seatrial::benchmark_model {
namespace {

// A node is known by its outputs. A delegate's step is not in the file, so it has only its type.
std::string NameOf(const Graph& graph, const OpTime& time) {
  if (time.inside_delegate) return Format("Delegate/{}:{}", time.op, time.index);
  std::vector<std::string> outputs;
  if (static_cast<size_t>(time.subgraph) < graph.subgraphs.size()) {
    const Graph::Subgraph& subgraph = graph.subgraphs[time.subgraph];
    if (static_cast<size_t>(time.index) < subgraph.nodes.size()) {
      for (const int32_t tensor : subgraph.nodes[time.index].outputs) {
        if (tensor >= 0) outputs.push_back(subgraph.tensors[tensor].spec.name);
      }
    }
  }
  return Format("[{}]:{}", outputs.empty() ? time.op : Join(outputs, ", "), time.index);
}

}  // namespace

void OpProfile::AddRun(const Graph& graph, std::span<const OpTime> times) {
  std::map<int64_t, Nanos> totals;
  for (const OpTime& time : times) {
    const int64_t key = time.nested ? kInsideDelegates : time.subgraph;
    std::vector<Op>& ops = groups_[key].ops;
    const auto [place, is_new] = place_of_.try_emplace({key, time.index, time.op}, ops.size());
    if (is_new) ops.push_back({time.nested ? "DelegateOpInvoke" : time.op, NameOf(graph, time)});
    // An engine adds up the calls of one run.
    const int64_t calls = std::max<int64_t>(time.calls, 1);
    const Nanos each = std::llround(time.mean_ns) / calls;
    for (int64_t call = 0; call < calls; ++call) ops[place->second].per_call.Add(each);
    totals[key] += each * calls;
  }
  for (const auto& [key, total] : totals) groups_[key].per_run.Add(total);
}

}  // namespace seatrial::benchmark_model
