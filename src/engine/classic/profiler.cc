#include "engine/classic/profiler.h"

namespace seatrial::classic {
namespace {

Profiler& OwnerOf(ProfilerHooks* hooks) { return *static_cast<Profiler*>(hooks->state); }

}  // namespace

Profiler::Profiler() : hooks_{.state = this} {
  hooks_.event = [](ProfilerHooks*, const char*, uint64_t) {};
  hooks_.op_event = [](ProfilerHooks*, const char*, int64_t, int64_t, uint64_t) {};
  hooks_.settings = [](ProfilerHooks*, const char*, const void*) {};
  hooks_.op_begins = [](ProfilerHooks* hooks, const char* op, int64_t node, int64_t subgraph) {
    Profiler& self = OwnerOf(hooks);
    const uint32_t row = self.RowOf(op, node, subgraph, false);
    self.rows_[row].total -= Now();
    return row;
  };
  hooks_.op_ends = [](ProfilerHooks* hooks, uint32_t row) {
    std::vector<Row>& rows = OwnerOf(hooks).rows_;
    if (row < rows.size()) rows[row].total += Now();
  };
  hooks_.op_took = [](ProfilerHooks* hooks, const char* op, uint64_t microseconds, int64_t node,
                      int64_t subgraph) {
    Profiler& self = OwnerOf(hooks);
    const uint32_t row = self.RowOf(op, node, subgraph, true);
    self.rows_[row].total += static_cast<Nanos>(microseconds) * kMicrosecond;
  };
}

// Every run reports in the same order, so the search starts after the last row found.
uint32_t Profiler::RowOf(const char* op, int64_t node, int64_t subgraph, bool inside_delegate) {
  const std::string_view name = op == nullptr ? "" : op;
  for (size_t tried = 0; tried < rows_.size(); ++tried) {
    last_ = (last_ + 1) % rows_.size();
    Row& row = rows_[last_];
    if (row.op.index == node && row.op.subgraph == subgraph &&
        row.op.inside_delegate == inside_delegate && row.op.op == name) {
      ++row.op.calls;
      return static_cast<uint32_t>(last_);
    }
  }
  last_ = rows_.size();
  rows_.push_back({{.op = std::string(name),
                    .index = node,
                    .inside_delegate = inside_delegate,
                    .subgraph = subgraph,
                    .calls = 1}});
  return static_cast<uint32_t>(last_);
}

std::vector<OpTime> Profiler::Means(int runs) const {
  std::vector<OpTime> times;
  for (const Row& row : rows_) {
    times.push_back(row.op);
    times.back().mean_ns = static_cast<double>(row.total) / runs;
  }
  return times;
}

}  // namespace seatrial::classic
