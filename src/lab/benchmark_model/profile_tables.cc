#include <algorithm>
#include <functional>

#include "base/text.h"
#include "lab/benchmark_model/op_profile.h"
#include "render/terminal.h"

namespace seatrial::benchmark_model {
namespace {

using Group = OpProfile::Group;
using Op = OpProfile::Op;

constexpr size_t kTopOps = 10;

std::string Title(std::string_view title) { return Format("{0:=<30} {1} {0:=<30}\n", "", title); }

double InMillis(auto nanos) { return static_cast<double>(nanos) / kMillisecond; }

double Percent(Nanos part, const Group& group) {
  return 100 * static_cast<double>(part) /
         static_cast<double>(std::max<Nanos>(group.per_run.sum(), 1));
}

// The CSV has no quoting; a tab stands for a comma.
std::string Cell(std::string_view text, bool as_csv) {
  std::string cell = Printable(text);
  if (as_csv) std::ranges::replace(cell, ',', '\t');
  return cell;
}

// Google's tool measures no memory for an op, and prints 0 in that column.
std::string OpTable(std::string_view title, std::span<const Op> ops, const Group& group,
                    bool as_csv) {
  std::string text = Title(title);
  text += as_csv ? "node type, first, avg_ms, %, cdf%, mem KB, times called, name\n"
                 : Format("\t{:>40}\t{:>9}\t{:>9}\t{:>8}\t{:>8}\t{:>10}\t[times called]\t[Name]\n",
                          "[node type]", "[first]", "[avg ms]", "[%]", "[cdf%]", "[mem KB]");
  const fmt::string_view row =
      as_csv ? "{}, {:g}, {:g}, {:g}%, {:g}%, 0, {}, {}\n"
             : "\t{:>40}\t{:9.3f}\t{:9.3f}\t{:7.3f}%\t{:7.3f}%\t     0.000\t{:9}\t{}\n";
  Nanos so_far = 0;
  for (const Op& op : ops) {
    so_far += op.per_call.sum();
    text += Format(fmt::runtime(row), Cell(op.type, as_csv), InMillis(op.per_call.first()),
                   InMillis(op.per_call.mean()), Percent(op.per_call.sum(), group),
                   Percent(so_far, group), group.CallsARun(op), Cell(op.name, as_csv));
  }
  return text + "\n";
}

std::string TypeTable(const Group& group, bool as_csv) {
  struct Total {
    std::string_view type;
    int64_t nodes = 0;
    int64_t calls = 0;
    Nanos time = 0;
  };
  std::vector<Total> totals;
  for (const Op& op : group.ops) {
    auto total = std::ranges::find(totals, op.type, &Total::type);
    if (total == totals.end()) total = totals.insert(total, {op.type});
    ++total->nodes;
    total->calls += group.CallsARun(op);
    total->time += op.per_call.sum();
  }
  std::ranges::stable_sort(totals, std::greater(), &Total::time);

  std::string text = Format("Number of nodes executed: {}\n", group.ops.size());
  text += Title("Summary by node type");
  text += as_csv ? "node type, count, avg_ms, avg %, cdf %, mem KB, times called\n"
                 : Format("\t{:>40}\t{:>9}\t{:>10}\t{:>11}\t{:>11}\t{:>10}\t[times called]\n",
                          "[Node type]", "[count]", "[avg ms]", "[avg %]", "[cdf %]", "[mem KB]");
  const fmt::string_view row =
      as_csv ? "{}, {}, {:g}, {:g}%, {:g}%, 0, {}\n"
             : "\t{:>40}\t{:9}\t{:10.3f}\t{:10.3f}%\t{:10.3f}%\t     0.000\t{:9}\n";
  Nanos so_far = 0;
  for (const Total& total : totals) {
    so_far += total.time;
    text += Format(fmt::runtime(row), Cell(total.type, as_csv), total.nodes,
                   InMillis(total.time / group.per_run.count()), Percent(total.time, group),
                   Percent(so_far, group), total.calls);
  }
  return text + "\n";
}

std::string GroupTables(const Group& group, bool as_csv) {
  std::vector slowest = group.ops;
  std::ranges::stable_sort(slowest, std::greater(),
                           [](const Op& op) { return op.per_call.mean(); });
  slowest.resize(std::min(slowest.size(), kTopOps));
  return OpTable("Run Order", group.ops, group, as_csv) +
         OpTable("Top by Computation Time", slowest, group, as_csv) + TypeTable(group, as_csv) +
         Format("Timings (microseconds): {}\nMemory (bytes): count=0\n{} nodes observed\n\n",
                group.per_run.Text(), group.ops.size());
}

}  // namespace

std::string ProfileTables(const OpProfile& profile, bool as_csv) {
  const bool has_subgraphs = std::ranges::any_of(profile.groups(), [](const auto& entry) {
    return entry.first != 0 && entry.first != OpProfile::kInsideDelegates;
  });
  std::string text = "Operator-wise Profiling Info for Regular Benchmark Runs:\n";
  for (const auto& [key, group] : profile.groups()) {
    if (key == OpProfile::kInsideDelegates) {
      text += "Delegate internal: \n";
    } else if (has_subgraphs) {
      text += key == 0 ? "Primary graph (name: ) profile:\n"
                       : Format("Subgraph (index: {}, name: ) profile:\n", key);
    }
    text += GroupTables(group, as_csv);
  }
  return text;
}

}  // namespace seatrial::benchmark_model
