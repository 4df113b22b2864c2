#pragma once

#include <unistd.h>

#include <string_view>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "render/terminal.h"

namespace seatrial::benchmark_model {

// Standard output, unbuffered, so that a crash loses none of it.
class Log {
 public:
  void Info(std::string_view line) { Write(Format("INFO: {}\n", Printable(line))); }
  void Warn(std::string_view line) { Write(Format("WARN: {}\n", Printable(line))); }
  void Write(std::string_view text) {
    if (written_) written_ = WriteAll(STDOUT_FILENO, text);
  }

  // The first failure to write, if any.
  Result<> status() const {
    return written_ ? Result<>() : Within("standard output", written_.error());
  }

 private:
  Result<> written_;
};

}  // namespace seatrial::benchmark_model
