#include <csignal>
#include <vector>

#include "command_line.h"
#include "interrupt.h"
#include "report.h"

namespace seatrial {
namespace {

Result<ExitStatus> Run(int argc, char** argv) {
  std::vector commands = PolicyCommands();
  commands.insert(commands.end(), {TrialCommand(), RunCommand(), FleetServeCommand(),
                                   FleetRegressionsCommand(), FleetSimulateCommand()});
  SEATRIAL_ASSIGN(const Command* command, ParseCommandLine(commands, argc, argv));
  if (command == nullptr) return ExitStatus::kDone;
  SEATRIAL_ASSIGN(const Cancellation cancellation, Cancellation::Make());
  const InterruptScope interrupts(cancellation);
  return command->run(cancellation);
}

}  // namespace
}  // namespace seatrial

int main(int argc, char** argv) try {
  using seatrial::ExitStatus;
  // A closed pipe or a file size limit is an error to report, not a reason to die unheard.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // Inherited as ignored, this would discard how each runner ended.
  std::signal(SIGCHLD, SIG_DFL);
  const seatrial::Result<ExitStatus> status = seatrial::Run(argc, argv);
  if (status) return static_cast<int>(*status);
  seatrial::Say("seatrial: " + status.error().message);
  const bool bad_input = status.error().code == seatrial::ErrorCode::kBadInput;
  return static_cast<int>(bad_input ? ExitStatus::kBadInput : ExitStatus::kEnvironment);
} catch (const std::exception& error) {
  seatrial::Say(std::string("seatrial: ") + error.what());
  return static_cast<int>(seatrial::ExitStatus::kEnvironment);
}
