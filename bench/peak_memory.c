// Runs a command, and writes its peak resident memory in bytes to FILE. A process inherits the peak
// of the one that started it, so Python cannot measure a command that is smaller than itself.

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bare_model.h"

int main(int argc, char** argv) {
  BareRequire(argc >= 3, "usage", "peak_memory FILE COMMAND [ARGUMENT...]");
  const pid_t child = fork();
  BareRequire(child >= 0, "cannot start", argv[2]);
  if (child == 0) BareRequire(execvp(argv[2], argv + 2) == 0, "cannot run", argv[2]);
  int status = 0;
  struct rusage usage;
  BareRequire(wait4(child, &status, 0, &usage) == child, "cannot wait for", argv[2]);
  if (!WIFEXITED(status) || WEXITSTATUS(status) != 0) return EXIT_FAILURE;

  FILE* file = fopen(argv[1], "w");
  if (file == NULL) return EXIT_FAILURE;
  fprintf(file, "%ld\n", usage.ru_maxrss * 1024);
  return fclose(file) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
