#include "phones/benchmark_tool/import.h"

#include <cmath>
#include <map>

#include "base/file.h"
#include "base/folder.h"
#include "base/hash.h"
#include "base/text.h"
#include "device/getprop.h"
#include "phones/benchmark_tool/log.h"
#include "phones/benchmark_tool/weigh.h"
#include "rules/user_file.h"

namespace seatrial {
namespace {

Result<std::vector<LoggedRun>> ReadLogs(std::span<const std::string> paths) {
  std::vector<LoggedRun> all;
  std::map<std::string, std::string> path_of_hash;
  for (const std::string& path : paths) {
    SEATRIAL_ASSIGN(const std::string text, ReadPlainFile(path, kMaxLogBytes));
    Result<std::vector<LoggedRun>> runs = ParseBenchmarkLog(text);
    if (!runs) return Within(path, runs.error());
    if (std::ranges::all_of(*runs, [](const LoggedRun& run) { return run.graph.empty(); })) {
      return BadInput(
          "{}: has no run of benchmark_model; it should be the tool's whole output, with its "
          "\"Graph: [...]\" line, in UTF-8",
          path);
    }
    // Copies of a run would pass for processes that agree.
    const auto [first, is_new] = path_of_hash.emplace(ContentHash(AsBytes(text)), path);
    if (!is_new) return BadInput("{}: is the same log as {}", path, first->second);
    for (LoggedRun& run : *runs) {
      run.log = path;
      all.push_back(std::move(run));
    }
    if (all.size() > kMaxLoggedRuns)
      return BadInput("the logs have more than {} runs", kMaxLoggedRuns);
  }
  return all;
}

Result<DeviceIdentity> ReadDevice(const std::string& path) {
  if (path.empty()) return DeviceIdentity();
  SEATRIAL_ASSIGN(const std::string text, ReadPlainFile(path, kMaxLogBytes));
  const Result<GetpropDump> dump = GetpropDump::Parse(text);
  if (!dump) return Within(path, dump.error());
  return ReadIdentity(*dump);
}

// A file that was replaced between runs is another model, which only its size gives away. A run
// that failed before it told the size goes with its neighbour.
std::vector<TrialResult> GroupByModel(std::vector<LoggedRun> runs) {
  std::map<std::string, std::optional<double>> size_of;
  for (const LoggedRun& run : runs) {
    if (run.graph_megabytes) size_of.emplace(run.graph, run.graph_megabytes);
  }
  std::vector<TrialResult> results;
  std::map<std::tuple<std::string, std::optional<double>, std::string, std::string>, size_t> places;
  for (LoggedRun& run : runs) {
    std::optional<double>& size = size_of[run.graph];
    if (run.graph_megabytes) size = run.graph_megabytes;
    run.graph_megabytes = size;
    const auto [place, is_new] =
        places.try_emplace({run.graph, size, run.signature, run.shapes}, results.size());
    if (is_new) results.emplace_back();
    results[place->second].logged.push_back(std::move(run));
  }
  return results;
}

void Describe(TrialResult& result) {
  const LoggedRun& run = result.logged.front();
  result.model.name = FileName(run.graph);
  result.model.signature.key = run.signature;
  std::string note = "the graph was " + run.graph;
  if (run.graph_megabytes) note += Format(", of {} MB", *run.graph_megabytes);
  if (!run.signature.empty()) note += Format(", with signature '{}'", run.signature);
  if (!run.shapes.empty()) note += ", with input shapes " + run.shapes;
  result.notes = {note, "logs do not tell their device, so these are taken to be from one"};
}

Result<> Identify(const std::string& path, std::span<TrialResult> results) {
  SEATRIAL_ASSIGN(const MappedFile file, MappedFile::Open(path));
  const std::string name = FileName(path);
  const std::string hash = ContentHash(file.bytes());
  const double megabytes = static_cast<double>(file.bytes().size()) / 1e6;
  std::optional<double> other_size;
  std::string graph;
  for (TrialResult& result : results) {
    if (result.model.name != name) continue;
    const LoggedRun& run = result.logged.front();
    // The tool prints six digits.
    if (std::abs(run.graph_megabytes.value_or(megabytes) - megabytes) > 1e-5 * megabytes) {
      other_size = run.graph_megabytes;
      continue;
    }
    if (!graph.empty() && graph != run.graph) {
      return BadInput("--model {}: could be {} or {}; import their logs apart", path, graph,
                      run.graph);
    }
    if (!result.model.hash.empty() && result.model.hash != hash)
      return BadInput("--model {}: another --model has the same name and size", path);
    graph = run.graph;
    result.model.hash = hash;
    result.model.bytes = file.bytes().size();
  }
  if (!graph.empty()) return {};
  if (!other_size) return BadInput("--model {}: no graph in the logs is named {}", path, name);
  return BadInput("--model {}: has {:.6g} MB, but the graph in the logs had {} MB", path, megabytes,
                  *other_size);
}

}  // namespace

bool HoldsLog(const std::string& path) {
  if (!HoldsData(path)) return false;
  const auto runs = ParseBenchmarkLog(ReadFile(path, kMaxLogBytes).value_or(""));
  return !runs || !runs->empty();
}

Result<std::vector<TrialResult>> ImportLogs(const ImportJob& job) {
  SEATRIAL_ASSIGN(const DeviceIdentity device, ReadDevice(job.properties));
  SEATRIAL_ASSIGN(std::vector<LoggedRun> runs, ReadLogs(job.logs));
  // Such as a call with --help.
  const size_t nameless =
      std::erase_if(runs, [](const LoggedRun& run) { return run.graph.empty(); });
  std::vector<TrialResult> results = GroupByModel(std::move(runs));
  for (TrialResult& result : results) {
    result.device = device;
    result.workload = job.workload;
    Describe(result);
    if (nameless > 0)
      result.notes.push_back(Format("left out {} with no graph", Counted(nameless, "run")));
    WeighLoggedRuns(result);
  }
  for (const std::string& path : job.models) SEATRIAL_TRY(Identify(path, results));
  return results;
}

}  // namespace seatrial
