// Runs a whole trial on a phone, for the seatrial at the other end of adb.

#include <csignal>
#include <cstdio>

#include "base/folder.h"
#include "job/agent.h"

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::fprintf(stderr, "seatrial-agent %s is started by seatrial, not by hand\n",
                 seatrial::agent::Version().c_str());
    return 2;
  }
  // A lost connection must end the work in good order, with its runner and its files.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGHUP, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);
  return seatrial::agent::Serve(argv[1], argv[2],
                                seatrial::ParentFolder(argv[0]) + "/seatrial-runner");
} catch (const std::exception& error) {
  std::fprintf(stderr, "seatrial-agent: %s\n", error.what());
  return 1;
}
