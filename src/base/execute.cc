#include "base/execute.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>

#include "base/text.h"

namespace seatrial {
namespace {

// Whether there was anything to read. At the end of the stream, `reader` is closed.
bool Drain(UniqueFd& reader, std::string& text) {
  std::array<char, 64 << 10> buffer{};
  const ssize_t count = reader ? ::read(reader.get(), buffer.data(), buffer.size()) : -1;
  if (count == 0) reader = UniqueFd();
  if (count > 0) text.append(buffer.data(), count);
  return count > 0;
}

// `text` has no line's end before `from`.
void HandOverLines(std::string& text, size_t from, const Execution& execution) {
  size_t start = 0;
  for (size_t end = 0; (end = text.find('\n', std::max(start, from))) != std::string::npos;
       start = end + 1) {
    execution.on_line(std::string_view(text).substr(start, end - start));
  }
  text.erase(0, start);
}

}  // namespace

Result<Executed> Execute(std::span<const std::string> command, const Execution& execution) {
  SEATRIAL_ASSIGN(Pipe output, Pipe::Make());
  SEATRIAL_ASSIGN(Pipe errors, Pipe::Make());
  const UniqueFd nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  SEATRIAL_ASSIGN(const auto child, ChildProcess::Start(command, nothing.get(), output.writer.get(),
                                                        errors.writer.get()));
  output.writer = UniqueFd();
  errors.writer = UniqueFd();

  Executed executed;
  const int cancel_fd = execution.cancellation != nullptr ? execution.cancellation->fd() : -1;
  for (Nanos deadline = Now() + execution.patience;;) {
    // Its own children may keep the pipes open, so its end is watched too. What it wrote before
    // that is read afterwards.
    const bool has_output = output.reader || errors.reader;
    const std::optional<Ending> ending = child->Wait(has_output ? 0 : 20 * kMillisecond);
    const size_t known = executed.output.size();
    const bool spoke = Drain(output.reader, executed.output);
    const bool complained = Drain(errors.reader, executed.errors);
    if (spoke && execution.on_line) HandOverLines(executed.output, known, execution);
    if (spoke || complained) deadline = Now() + execution.patience;
    if (ending && !spoke && !complained) {
      executed.ending = *ending;
      return executed;
    }
    if (executed.output.size() + executed.errors.size() > Execution::kMaxBytes)
      return Fail(ErrorCode::kFailed, "{} wrote over {} bytes", command[0], Execution::kMaxBytes);
    if (Now() > deadline) {
      return Fail(ErrorCode::kTimedOut, "{} said nothing for {}", command[0],
                  FormatNanos(static_cast<double>(execution.patience)));
    }
    std::array watched = {pollfd{cancel_fd, POLLIN, 0}, pollfd{output.reader.get(), POLLIN, 0},
                          pollfd{errors.reader.get(), POLLIN, 0}};
    ::poll(watched.data(), watched.size(), ending || !(output.reader || errors.reader) ? 0 : 100);
    if (watched[0].revents != 0) return Fail(ErrorCode::kCancelled, "cancelled");
  }
}

}  // namespace seatrial
