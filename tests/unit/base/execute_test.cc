#include "base/execute.h"

#include <csignal>

#include "support/testing.h"

namespace seatrial {
namespace {

using testing::ElementsAre;

Result<Executed> Sh(const std::string& script, const Execution& execution = {}) {
  return Execute(std::vector<std::string>{"sh", "-c", script}, execution);
}

TEST(Execute, KeepsTheStreamsApartAndTellsHowItEnded) {
  const Executed exited = Unwrap(Sh("echo out; echo err >&2; cat; exit 3"));
  EXPECT_THAT(exited, testing::FieldsAre(testing::FieldsAre(3, std::nullopt), "out\n", "err\n"));
  EXPECT_EQ(Unwrap(Sh("kill -9 $$")).ending.signal, SIGKILL);
  EXPECT_EQ(Execute(std::vector<std::string>{"no such program"}).error().code,
            ErrorCode::kUnavailable);
}

TEST(Execute, HandsOverWholeLinesHoweverTheyArrive) {
  std::vector<size_t> sizes;
  const Executed executed = Unwrap(
      Sh(R"(printf a; sleep 0.05; printf 'b\n\n'; head -c 300000 /dev/zero; printf '\nrest')",
         {.on_line = [&](std::string_view line) { sizes.push_back(line.size()); }}));
  EXPECT_THAT(sizes, ElementsAre(2, 0, 300'000));
  EXPECT_EQ(executed.output, "rest");
}

TEST(Execute, DoesNotWaitForWhatTheProgramLeftRunning) {
  EXPECT_EQ(Unwrap(Sh("sleep 600 & echo done")).output, "done\n");
}

TEST(Execute, EndsAProgramThatIsSilentOrCancelled) {
  EXPECT_EQ(Sh("sleep 600", {.patience = kMillisecond}).error().code, ErrorCode::kTimedOut);
  const Cancellation cancellation = Unwrap(Cancellation::Make());
  const Execution cancelled{.cancellation = &cancellation,
                            .on_line = [&](std::string_view) { cancellation.Request(); }};
  EXPECT_EQ(Sh("echo; sleep 600", cancelled).error().code, ErrorCode::kCancelled);
}

}  // namespace
}  // namespace seatrial
