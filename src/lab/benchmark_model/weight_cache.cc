#include "lab/benchmark_model/weight_cache.h"

#include <unistd.h>

#include "base/folder.h"
#include "base/sealed_file.h"
#include "base/text.h"

namespace seatrial::benchmark_model {
namespace {

constexpr std::string_view kFormat = "seatrial-weight-cache/1";

}  // namespace

Result<WeightCache::State> WeightCache::Vet() const {
  const std::optional<FileInfo> cache = InfoOf(path_);
  const std::optional<std::string> found = ReadSealed(seal_path(), kFormat);
  if (cache && !cache->regular) return BadInput("{} is not a regular file", path_);
  const bool filled = cache && cache->size > 0;
  if (filled && !found) {
    return BadInput("{} has no seal from this program, so it may hold other weights; remove it",
                    path_);
  }
  if (filled && found == seal()) return State::kSound;
  if (cache && ::unlink(path_.c_str()) != 0) return FailWithErrno(ErrorCode::kUnavailable, path_);
  // An empty seal marks the file as ours and unfinished, should this process die.
  SEATRIAL_TRY(WriteSealed(seal_path(), kFormat, ""));
  return filled ? State::kStale : State::kAbsent;
}

Result<> WeightCache::Seal() const { return WriteSealed(seal_path(), kFormat, seal()); }

std::string WeightCache::seal() const { return Format("{}\n{}\n", StampOf(path_), purpose_); }

std::string StampOf(const std::string& path) {
  const FileInfo info = InfoOf(path).value_or(FileInfo{});
  return Format("{} {} {}", info.size, info.inode, info.changed);
}

}  // namespace seatrial::benchmark_model
