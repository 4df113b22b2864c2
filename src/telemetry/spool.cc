#include "telemetry/spool.h"

#include "base/file_lock.h"
#include "base/folder.h"
#include "base/hash.h"
#include "base/sealed_file.h"
#include "base/text.h"

namespace seatrial {
namespace {

constexpr std::string_view kBatchFormat = "seatrial.spool/1";
constexpr std::string_view kInstallFormat = "seatrial.install/1";
constexpr std::string_view kClosedPrefix = "batch-";
constexpr const char* kOpenName = "/open";
constexpr int64_t kHour = 3600;

// A time far in the future came from a clock that has since been corrected.
bool IsPast(int64_t start, int64_t span, int64_t now) {
  return start <= now - span || start > now + 24 * kHour;
}

// Nothing if that would be more than a server takes.
std::optional<std::string> EncodeWith(Batch batch, std::span<const TelemetryRow> rows) {
  for (const TelemetryRow& row : rows) MergeRow(batch.rows, row);
  size_t series = 0;
  for (const TelemetryRow& row : batch.rows) series += row.timings_us.size();
  if (batch.rows.size() > Batch::kMostRows || series > Batch::kMostSeries) return std::nullopt;
  std::string json = EncodeBatch(batch);
  return json.size() <= Spool::kMaxBatchBytes ? std::optional(std::move(json)) : std::nullopt;
}

}  // namespace

Result<> Spool::Add(std::span<const TelemetryRow> rows, int64_t now) const {
  SEATRIAL_TRY(MakeFolder(folder_));
  SEATRIAL_ASSIGN(const FileLock lock, FileLock::Take(folder_, kSecond));
  SEATRIAL_ASSIGN(const std::string install, InstallId(now));

  if (const std::optional<Batch> open = LoadOpenBatch()) {
    if (open->install == install && open->origin == origin_) {
      if (const std::optional<std::string> merged = EncodeWith(*open, rows))
        return WriteSealed(folder_ + kOpenName, kBatchFormat, *merged);
    }
    SEATRIAL_TRY(Close(*open, now));
  }
  const std::optional<std::string> fresh = EncodeWith({RandomId(), install, now, origin_}, rows);
  if (!fresh) return BadInput("the rows are too many for a batch");
  return WriteSealed(folder_ + kOpenName, kBatchFormat, *fresh);
}

void Spool::Deliver(const std::function<bool(std::string_view)>& send, int64_t interval,
                    int64_t now) const {
  if (const Result<FileLock> lock = FileLock::Take(folder_, kSecond)) {
    const std::optional<Batch> open = LoadOpenBatch();
    if (open && IsPast(open->opened, interval, now)) std::ignore = Close(*open, now);
  }
  for (const std::string& path : ClosedBatches(now)) {
    const Result<FileLock> lock = FileLock::Take(path);
    if (!lock) continue;  // Another model is sending it.
    const std::optional<std::string> batch = ReadSealed(path, kBatchFormat);
    if (batch && !send(*batch)) return;
    RemoveAll(path);
  }
}

void Spool::Clear() const { RemoveAll(folder_); }

Result<std::string> Spool::InstallId(int64_t now) const {
  const std::string path = folder_ + "/install";
  const std::string stored = ReadSealed(path, kInstallFormat).value_or("");
  if (const std::vector<std::string_view> fields = Split(stored, ' '); fields.size() == 2) {
    const std::optional<int64_t> made = ParseInteger<int64_t>(fields[1]);
    if (made && !IsPast(*made, kLifetime, now)) return std::string(fields[0]);
  }
  std::string id = RandomId();
  SEATRIAL_TRY(WriteSealed(path, kInstallFormat, Format("{} {}", id, now)));
  return id;
}

std::optional<Batch> Spool::LoadOpenBatch() const {
  const std::optional<std::string> json = ReadSealed(folder_ + kOpenName, kBatchFormat);
  return json ? DecodeBatch(*json) : std::nullopt;
}

Result<> Spool::Close(const Batch& open, int64_t now) const {
  SEATRIAL_TRY(Rename(folder_ + kOpenName,
                      Format("{}/{}{:012}-{}", folder_, kClosedPrefix, open.opened, open.id)));
  SweepTemporaries(folder_);
  ClosedBatches(now);
  return {};
}

// Oldest first. Those past the limits are removed on the way.
std::vector<std::string> Spool::ClosedBatches(int64_t now) const {
  std::vector<std::string> names = ListFolder(folder_);
  std::erase_if(names, [](const std::string& name) { return !name.starts_with(kClosedPrefix); });
  std::vector<std::string> paths;
  for (size_t i = 0; i < names.size(); ++i) {
    std::string path = folder_ + "/" + names[i];
    const int64_t opened = ParseInteger<int64_t>(Split(names[i], '-')[1]).value_or(0);
    if (i + kMostBatches < names.size() || IsPast(opened, kLifetime, now)) {
      RemoveAll(path);
    } else {
      paths.push_back(std::move(path));
    }
  }
  return paths;
}

}  // namespace seatrial
