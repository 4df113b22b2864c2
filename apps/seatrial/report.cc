#include "report.h"

#include <unistd.h>

#include <filesystem>

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "render/terminal.h"

namespace seatrial {

void Say(std::string_view line) { std::ignore = WriteAll(STDERR_FILENO, Printable(line) + "\n"); }

Result<> CheckOverwritable(std::string_view flag, const std::string& path) {
  if (path.empty()) return {};
  std::error_code unknown;
  if (std::filesystem::is_directory(path, unknown)) {
    return BadInput("{} {}: is a folder, not a file", flag, path);
  }
  // As after `--json *.tflite`.
  if (std::filesystem::is_regular_file(path, unknown)) {
    const Result<MappedFile> old = MappedFile::Open(path);
    if (old && Contains(AsText(old->bytes()).substr(0, 256), std::string_view("\0", 1))) {
      return BadInput("{} {}: would overwrite a model or other binary file", flag, path);
    }
  }
  const std::string target = Exists(path) ? path : ParentFolder(path);
  if (::access(target.c_str(), W_OK) != 0)
    return FailWithErrno(ErrorCode::kBadInput, Format("{} {}", flag, path));
  return {};
}

Result<> Report::CheckWritable() const {
  return json_path == "-" ? Result<>() : CheckOverwritable("--json", json_path);
}

Result<> Report::Write(const std::string& text, const std::function<std::string()>& json) const {
  const bool json_alone = json_path == "-";
  // Each is tried even if the other fails, so that the results are not lost.
  const Result<> printed = WriteAll(STDOUT_FILENO, json_alone ? json() : text);
  if (!json_path.empty() && !json_alone) SEATRIAL_TRY(ReplaceFile(json_path, json()));
  if (!printed) return Within("standard output", printed.error());
  return {};
}

}  // namespace seatrial
