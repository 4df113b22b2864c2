#include "phones/benchmark_tool/tool_process.h"

#include <poll.h>

#include <atomic>
#include <thread>

#include "base/text.h"
#include "phones/benchmark_tool/log.h"
#include "phones/benchmark_tool/transcript.h"

namespace seatrial {
namespace {

// The tool is silent while it runs, so its deadlines cannot be the shell's patience, which is
// fixed. This ends the shell's command when one passes, or when the caller cancels.
class Watchdog {
 public:
  Watchdog(Cancellation stop, const Cancellation* caller, Nanos delay)
      : stop_(std::move(stop)), caller_(caller), delay_(delay), due_(Now() + delay) {}
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog() {
    stop_.Request();
    thread_.join();
  }

  const Cancellation* stop() const { return &stop_; }
  Nanos delay() const { return delay_; }
  void Reset(Nanos delay) {
    delay_ = delay;
    due_ = Now() + delay;
  }

 private:
  void Watch() const {
    constexpr int kMillisBetweenLooks = 100;
    pollfd stopped{.fd = stop_.fd(), .events = POLLIN};
    while (!stop_.requested() && Now() < due_ && (caller_ == nullptr || !caller_->requested()))
      ::poll(&stopped, 1, kMillisBetweenLooks);
    stop_.Request();
  }

  Cancellation stop_;
  const Cancellation* caller_;
  Nanos delay_;
  std::atomic<Nanos> due_;
  std::thread thread_{[this] { Watch(); }};
};

}  // namespace

Result<ToolEnding> RunTool(const Adb& adb, const ToolProcess& process) {
  std::vector<std::string> command = {"sh", "-c", R"(echo "process $$"; exec "$@")", "sh"};
  command.insert(command.end(), process.command.begin(), process.command.end());
  SEATRIAL_ASSIGN(Cancellation stop, Cancellation::Make());
  Watchdog watchdog(std::move(stop), adb.cancellation(), process.startup);

  ToolEnding ending;
  std::optional<int> id;
  bool warmed_up = false;
  const auto take = [&](std::string_view line) {
    constexpr std::string_view kLabel = "process ";
    if (!id && line.starts_with(kLabel)) {
      id = ParseInteger<int>(line.substr(kLabel.size()));
      return;
    }
    if (ending.output.size() < kMaxLogBytes) ending.output.append(line).append("\n");
    if (warmed_up) return;
    if (const auto warm_up = ParseSummary(MessageOf(line))) {
      warmed_up = true;
      watchdog.Reset(process.remainder(warm_up->mean));
    }
  };
  const Result<Executed> ended =
      Adb(adb.serial(), watchdog.stop()).Shell(ShellCommand(command) + " 2>&1", kForever, take);
  if (ended) {
    ending.status = ended->ending.exit_status.value_or(0);
    return ending;
  }

  // A process that hangs in a driver outlives its connection.
  Result<Executed> killed = Fail(ErrorCode::kUnavailable, "the phone's shell did not answer");
  if (id > 1) killed = Adb(adb.serial(), nullptr).Shell(Format("kill -9 {}", *id));
  const bool cancelled = adb.cancellation() != nullptr && adb.cancellation()->requested();
  if (cancelled || ended.error().code != ErrorCode::kCancelled) return Failure(ended.error());
  // Silence is the backend's fault only if the phone still answers.
  SEATRIAL_TRY(killed);
  ending.missed_deadline = watchdog.delay();
  return ending;
}

}  // namespace seatrial
