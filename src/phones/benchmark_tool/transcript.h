#pragma once

// The lines of Google's benchmark_model, read but not yet judged.

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "job/logged_run.h"
#include "phones/benchmark_tool/profile_reader.h"

namespace seatrial {

// A line without the tool's "INFO: " or logcat's prefix.
std::string_view MessageOf(std::string_view line);

// "count=50 first=78210 curr=76400 min=76400 ...", or one of its short forms.
std::optional<LoggedRun::Summary> ParseSummary(std::string_view message);

// One process.
struct Transcript {
  // What one delegate did.
  struct Delegate {
    bool explicit_choice = false;  // Not the runtime's default.
    bool applied = false;          // It took some nodes.
    bool declined = false;         // It took none.
    bool failed = false;
    std::optional<int> kernels;
    // From the "Replacing" line of the main graph, whose pieces include those left to the CPU.
    std::optional<int> nodes, delegated, pieces;
    std::string name;
  };

  void Read(std::string_view line);

  // An echoed parameter, by its label in lower case; empty if there is none.
  std::string Parameter(const std::string& label) const;

  size_t first_line = 0;
  std::map<std::string, std::string> parameters;
  std::string ignored_flags;
  std::string loaded_graph;
  std::optional<double> graph_megabytes;
  std::map<std::string, Delegate> delegates;  // By the tool's names, in upper case: "GPU".
  bool labels_severity = false;               // As the tool does since XNNPACK became its default.
  bool initialized = false;
  std::vector<LoggedRun::Summary> summaries;  // The last two: the warm-up, then the timed runs.
  bool finished = false;                      // It printed its final line.
  std::optional<double> init, first_inference, mean;
  std::optional<double> memory_mebibytes;
  bool failed = false;  // By its own account.
  std::string first_error;
  std::string crash;  // In the shell's words.
  ProfileReader profile;

 private:
  void ReadParameter(std::string_view message);
  void ReadDelegation(std::string_view message);
  void ReadReplacing(std::string_view message);
  void ReadFigures(std::string_view message);
};

// Gives `take` each process of a log, until it fails. Other text is skipped.
Result<> ReadTranscripts(std::string_view text,
                         const std::function<Result<>(const Transcript&)>& take);

}  // namespace seatrial
