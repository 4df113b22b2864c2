#include "phones/journal.h"

#include <cstdlib>

#include "base/folder.h"
#include "base/hash.h"
#include "base/sealed_file.h"
#include "base/text.h"
#include "base/wire.h"

namespace seatrial {
namespace {

constexpr std::string_view kFormat = "seatrial.journal/1";

bool HasExpired(int64_t seconds) { return WallSeconds() - seconds > Journal::kLifetimeSeconds; }

}  // namespace

std::string Journal::OpenFolder() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  const bool has_state = state != nullptr && *state == '/';
  if (!has_state && (home == nullptr || *home == '\0')) return {};
  std::string folder =
      has_state ? Format("{}/seatrial/lab", state) : Format("{}/.local/state/seatrial/lab", home);
  for (const std::string& name : ListFolder(folder)) {
    const std::string path = Format("{}/{}", folder, name);
    const std::optional<FileInfo> info = InfoOf(path);
    if (info && info->regular && HasExpired(info->modified / kSecond)) RemoveAll(path);
  }
  return folder;
}

Journal::Journal(const std::string& folder, std::string_view key)
    : path_(folder.empty() ? "" : folder + "/" + ContentHash(AsBytes(key))) {}

Journal::Entry Journal::Load() const {
  std::optional<Entry> entry =
      wire::Decode<Entry>(AsBytes(ReadSealed(path_, kFormat).value_or("")));
  return entry && !HasExpired(entry->begun) ? std::move(*entry) : Entry{WallSeconds()};
}

bool Journal::IsKept() const { return !path_.empty() && Exists(path_); }

void Journal::Save(const Entry& entry) const {
  if (!path_.empty() && MakeFolder(ParentFolder(path_)))
    std::ignore = WriteSealed(path_, kFormat, AsText(wire::Encode(entry)));
}

void Journal::Remove() const {
  if (!path_.empty()) RemoveAll(path_);
}

}  // namespace seatrial
