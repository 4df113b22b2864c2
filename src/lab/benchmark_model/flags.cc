#include "lab/benchmark_model/flags.h"

#include <algorithm>
#include <cstdlib>

#include "base/text.h"
#include "lab/benchmark_model/flag_table.h"

namespace seatrial::benchmark_model {
namespace {

const FlagSpec* Find(std::string_view name) {
  const auto found = std::ranges::find(AllFlags(), name, &FlagSpec::name);
  return found == AllFlags().end() ? nullptr : &*found;
}

const FlagSpec& Known(std::string_view name) {
  const FlagSpec* flag = Find(name);
  if (flag == nullptr) std::abort();
  return *flag;
}

// One spelling for each value, so that "1.0" is known for the default "1".
Result<std::string> Canonical(const FlagSpec& flag, std::string_view value) {
  switch (flag.type) {
    case FlagSpec::kSwitch:
      if (value == "true" || value == "1") return "1";
      if (value == "false" || value == "0") return "0";
      return BadInput("must be true, false, 1 or 0");
    case FlagSpec::kInteger:
      if (const auto number = ParseInteger<int32_t>(value)) return Format("{}", *number);
      return BadInput("must be a whole number of 32 bits");
    case FlagSpec::kReal:
      if (const auto number = ParseReal(value)) return Format("{}", *number);
      return BadInput("must be a number");
    default:
      return std::string(value);
  }
}

std::string_view DefaultAsTyped(const FlagSpec& flag) {
  if (flag.type != FlagSpec::kSwitch) return flag.preset;
  return flag.preset == "1" ? "true" : "false";
}

Result<std::pair<std::string_view, std::string>> ParseOne(std::string_view argument) {
  if (argument == "--help" || argument == "-h") argument = "--help=true";
  if (!argument.starts_with("--")) return BadInput("a flag is written --name=value");
  const size_t equals = argument.find('=');
  const FlagSpec* flag = Find(argument.substr(0, equals).substr(2));
  if (flag == nullptr) return BadInput("no such flag; --help lists them");
  if (equals == argument.npos) {
    return BadInput("needs a value, as in --{}={}", flag->name,
                    flag->type == FlagSpec::kSwitch ? "true" : "VALUE");
  }
  SEATRIAL_ASSIGN(std::string value, Canonical(*flag, argument.substr(equals + 1)));
  if (!flag->honoured() && value != flag->preset) {
    return BadInput("seatrial cannot honour this flag, other than as --{}={}", flag->name,
                    DefaultAsTyped(*flag));
  }
  return std::pair(flag->name, std::move(value));
}

}  // namespace

Result<Flags> Flags::Parse(std::span<const std::string> arguments) {
  Flags flags;
  for (const std::string& argument : arguments) {
    const auto parsed = ParseOne(argument);
    if (!parsed) return Within(argument, parsed.error());
    if (flags.given_.insert(*parsed).first->second != parsed->second) {
      return BadInput("{}: the flag is given twice, with different values", argument);
    }
  }
  return flags;
}

bool Flags::changed(std::string_view name) const { return text(name) != Known(name).preset; }

std::string_view Flags::text(std::string_view name) const {
  const auto found = given_.find(name);
  return found == given_.end() ? Known(name).preset : found->second;
}

double Flags::number(std::string_view name) const { return ParseReal(text(name)).value_or(0); }

std::vector<std::string> Flags::Echo() const {
  const bool verbose = on("verbose");
  std::vector lines = {Format("Log parameter values verbosely: [{}]", text("verbose"))};
  for (const FlagSpec& flag : AllFlags()) {
    if (!flag.label.empty() &&
        (verbose || given(flag.name) || flag.name == "signature_to_run_for")) {
      lines.push_back(Format("{}: [{}]", flag.label, text(flag.name)));
    }
    // Google's tool gives the thread count again, before the delegates' flags.
    if (flag.name == "output_filepath" && (verbose || given("num_threads"))) {
      lines.push_back(Format("#threads used for CPU inference: [{}]", text("num_threads")));
    }
  }
  return lines;
}

std::string Usage() {
  std::string text =
      "Times a model, with the flags and the log of Google's benchmark_model.\n\n"
      "Usage: benchmark_model --graph=MODEL [--name=value...]\n\n";
  for (const FlagSpec& flag : AllFlags()) {
    if (!flag.honoured()) continue;
    text += Format("  {:<48} {}\n", Format("--{}={}", flag.name, DefaultAsTyped(flag)), flag.help);
  }
  return text +
         "\nGoogle's other flags are accepted only at their defaults.\n"
         "SEATRIAL_RUNTIME names the folders that hold the runtime, with colons between.\n";
}

}  // namespace seatrial::benchmark_model
