#pragma once

#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "engine/engine.h"
#include "lab/benchmark_model/run_times.h"
#include "model/graph.h"

namespace seatrial::benchmark_model {

// The times of a model's ops over many runs, grouped and named as Google's tool does.
class OpProfile {
 public:
  struct Op {
    std::string type;
    std::string name;
    Moments per_call;
  };
  struct Group {
    std::vector<Op> ops;  // In the order of execution.
    Moments per_run;

    int64_t CallsARun(const Op& op) const { return op.per_call.count() / per_run.count(); }
  };
  // The key of the group of ops whose time is also in their delegate's step. Others are subgraphs.
  static constexpr int64_t kInsideDelegates = INT64_MAX;

  // `times` are those of one run.
  void AddRun(const Graph& graph, std::span<const OpTime> times);

  const std::map<int64_t, Group>& groups() const { return groups_; }

 private:
  std::map<int64_t, Group> groups_;
  std::map<std::tuple<int64_t, int64_t, std::string>, size_t> place_of_;
};

std::string ProfileTables(const OpProfile& profile, bool as_csv);
// A tflite.profiling.BenchmarkProfilingData message.
std::string ProfileProto(const OpProfile& profile);

}  // namespace seatrial::benchmark_model
