// join_batches FILE
//
// `seatrial run` sends what it has at once. This prints the one batch that an app, which waits for
// hours, would have made of those in FILE, using the spool's own merging and encoding.

#include <cstdio>
#include <fstream>
#include <string>

#include "telemetry/batch.h"

static int Usage() {
  std::fputs("usage: join_batches FILE, which has a batch on each line\n", stderr);
  return 2;
}

int main(int argc, char** argv) {
  std::ifstream file(argc == 2 ? argv[1] : "");
  std::optional<seatrial::Batch> joined;
  for (std::string line; std::getline(file, line);) {
    const std::optional<seatrial::Batch> batch = seatrial::DecodeBatch(line);
    if (!batch) return Usage();
    if (!joined) joined = {batch->id, batch->install, batch->opened, batch->origin};
    for (const seatrial::TelemetryRow& row : batch->rows) seatrial::MergeRow(joined->rows, row);
  }
  if (!joined) return Usage();
  std::fputs(seatrial::EncodeBatch(*joined).c_str(), stdout);
}
