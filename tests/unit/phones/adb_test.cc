#include "phones/adb.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "base/text.h"
#include "support/testing.h"

namespace seatrial {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> Listed(std::string_view text) {
  std::vector<std::string> listed;
  for (const AdbEntry& entry : ParseAdbDevices(text)) {
    listed.push_back(entry.serial + "|" + entry.state);
  }
  return listed;
}

RC_GTEST_PROP(ShellQuote, TheShellGivesEveryWordBack, ()) {
  const auto letter = rc::gen::oneOf(rc::gen::nonZero<char>(),
                                     rc::gen::elementOf(std::string("'\"\\$` \n*~#;&|(){}!=")));
  const auto words = *rc::gen::nonEmpty(
      rc::gen::container<std::vector<std::string>>(rc::gen::container<std::string>(letter)));
  std::string expected;
  for (const std::string& word : words) expected += word + '\0';
  const std::vector<std::string> command = {"/bin/sh", "-c",
                                            "printf '%s\\0' " + ShellCommand(words)};
  RC_ASSERT(Unwrap(Execute(command)).output == expected);
}

TEST(AdbDevices, ReadsTheCaptures) {
  SKIP_WITHOUT_SHARED_DATA();
  const auto capture = [](const std::string& name) {
    return Listed(Unwrap(ReadFile(SharedDataPath("devices/adb-devices/" + name))));
  };
  EXPECT_THAT(capture("short.txt"), ElementsAre("SERIAL01|device", "emulator-5554|device"));
  EXPECT_THAT(
      capture("long-handwritten.txt"),
      ElementsAre("SERIAL01|device", "127.0.0.1:5555|offline", "emulator-5554|unauthorized"));
}

TEST(AdbDevices, ReadsSyntheticOddities) {
  EXPECT_THAT(
      Listed("* daemon not running; starting now at tcp:5037\r\n"
             "List of devices attached\r\n"
             "* daemon started successfully *\r\n"
             "A\tno permissions (user x is not in the plugdev group); "
             "see [url]\r\n"
             "adb-B-x (2)._adb-tls-connect._tcp\tdevice\r\n"
             "adb-C-x (2)._adb-tls-connect._tcp device product:p\r\n"
             "(no serial number)     recovery usb:1-2\r\n\r\n"),
      ElementsAre("A|no permissions", "adb-B-x (2)._adb-tls-connect._tcp|device",
                  "adb-C-x (2)._adb-tls-connect._tcp|device", "(no serial number)|recovery"));
  EXPECT_THAT(Listed("List of devices attached\n\n"), IsEmpty());
}

// Puts a script in adb's place, to inject what is hard to get from the real
// one.
class FakeAdb : public testing::Test {
 protected:
  void SetUp() override { ::setenv("PATH", (folder_.path() + ":/usr/bin:/bin").c_str(), 1); }
  void TearDown() override { ::setenv("PATH", path_.c_str(), 1); }

  // For `shell`, the command is $5.
  Adb Install(const std::string& script, Nanos patience = 60 * kSecond) const {
    Overwrite(folder_.path() + "/adb", "#!/bin/sh\n" + script + "\n");
    ::chmod((folder_.path() + "/adb").c_str(), 0700);
    return {"S", nullptr, patience};
  }

  const ScratchFolder folder_ = Unwrap(ScratchFolder::Make());
  const std::string path_ = std::getenv("PATH") != nullptr ? std::getenv("PATH") : "";
};

TEST_F(FakeAdb, TheStatusIsTheScriptsOwnThoughAdbExitsZero) {
  const Adb adb = Install(R"(sh -c "$5"; exit 0)");
  const Executed executed = Unwrap(adb.Shell("printf 'a\\n\\nb'; echo oops >&2; exit 7 # remark"));
  EXPECT_EQ(executed.ending.exit_status, 7);
  EXPECT_EQ(executed.output, "a\n\nb");
  EXPECT_EQ(executed.errors, "oops\n");
  EXPECT_EQ(Unwrap(adb.Shell("exec sh -c 'kill -9 $$'")).ending.exit_status, 137);
  EXPECT_EQ(Unwrap(adb.Shell("echo 'unclosed")).ending.exit_status, 2);
  EXPECT_THAT(adb.Check("echo no room >&2; false"), FailsWith(ErrorCode::kFailed, "no room"));
}

TEST_F(FakeAdb, LinesLoseATerminalsCrAndTheMarker) {
  const Adb adb = Install(R"(sh -c "$5" | sed 's/$/\r/')");
  EXPECT_EQ(Unwrap(adb.Check("echo a; echo b")), "a\nb\n");
  for (const char* script : {"echo a; echo; echo b", "echo a; echo; printf b"}) {
    std::vector<std::string> lines;
    const auto keep = [&](std::string_view line) { lines.emplace_back(line); };
    EXPECT_EQ(Unwrap(adb.Shell(script, 60 * kSecond, keep)).output, "");
    EXPECT_THAT(lines, ElementsAre("a", "", "b"));
  }
}

TEST_F(FakeAdb, OutputCutAnywhereIsALostConnection) {
  // Two bytes would leave the "13" of a status of 139.
  for (const int lost : {1, 2, 4, 20, 46}) {
    const Adb adb = Install(Format(R"(sh -c "$5" | head -c -{})", lost));
    EXPECT_THAT(adb.Shell("echo begun; exit 139"), FailsWith(ErrorCode::kUnavailable, "was lost"));
  }
}

TEST_F(FakeAdb, ErrorsQuoteItsLastWords) {
  const Adb adb = Install("printf 'adb: device offline\\033[0m\\n' >&2; exit 1");
  const auto quotes = FailsWith(ErrorCode::kUnavailable, "adb: device offline\\x1b[0m");
  EXPECT_THAT(adb.Check("true"), quotes);
  EXPECT_THAT(adb.Push(folder_.path() + "/adb", "/x"), quotes);
  EXPECT_THAT(ListAdbDevices(nullptr), quotes);
}

TEST_F(FakeAdb, SilenceEndsAtThePatience) {
  EXPECT_THAT(Install("exec sleep 600", 50 * kMillisecond).Check("true"),
              FailsWith(ErrorCode::kTimedOut, "said nothing"));
}

TEST_F(FakeAdb, PushNamesTheFileBehindALink) {
  const Adb adb = Install(R"(printf '%s|' "$@" >"$0.arguments")");
  const std::string& folder = folder_.path();
  Overwrite(folder + "/-a 'b", "x");
  ASSERT_EQ(::symlink("-a 'b", (folder + "/link").c_str()), 0);
  Unwrap(adb.Push(folder + "/link", "/r/c d"));
  EXPECT_THAT(Unwrap(ReadFile(folder + "/adb.arguments")),
              testing::MatchesRegex(R"(-s\|S\|push\|/.*/-a 'b\|/r/c d\|)"));
  EXPECT_THAT(adb.Push(folder + "/missing", "/r"), IsBadInput("missing"));
}

TEST_F(FakeAdb, WithoutItTheErrorSaysWhereToGetIt) {
  ::setenv("PATH", folder_.path().c_str(), 1);
  EXPECT_THAT(ListAdbDevices(nullptr), FailsWith(ErrorCode::kUnavailable, "Platform-Tools"));
}

}  // namespace
}  // namespace seatrial
