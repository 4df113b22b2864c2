#include "policy/holder.h"

#include <algorithm>

#include "base/file_lock.h"
#include "base/folder.h"
#include "base/hash.h"
#include "base/sealed_file.h"
#include "base/text.h"

namespace seatrial {
namespace {

constexpr std::string_view kFormat = "seatrial.held-policy/1";
constexpr const char* kName = "/held";

bool Retires(const Policy& policy, const PublicKey& key) {
  return std::ranges::count(policy.retire_keys, ToText(key)) > 0;
}

}  // namespace

// A line each, in this order. They share a file so that they change together.
struct PolicyHolder::Stored {
  std::string rollout_seed;
  std::string retired_keys;  // Each with a space after it.
  std::string signed_policy;
};

Result<PolicyHolder> PolicyHolder::Make(std::string state_folder, std::span<const std::string> keys,
                                        std::string app) {
  if (keys.size() > kMostKeys) return BadInput("more than {} policy keys", kMostKeys);
  PolicyHolder holder;
  for (const std::string& key : keys) {
    SEATRIAL_ASSIGN(holder.keys_.emplace_back(), ParsePublicKey(key));
  }
  if (!state_folder.empty() && !keys.empty()) holder.folder_ = std::move(state_folder) + "/policy";
  holder.app_ = std::move(app);
  return holder;
}

PolicyHolder::Stored PolicyHolder::Read() const {
  const std::string body = ReadSealed(folder_ + kName, kFormat).value_or("");
  const std::vector<std::string_view> lines = Split(body, '\n');
  if (lines.size() < 3) return {};
  return {std::string(lines[0]), std::string(lines[1]), std::string(lines[2])};
}

std::vector<PublicKey> PolicyHolder::TrustedKeys(const Stored& stored) const {
  std::vector<PublicKey> keys = keys_;
  std::erase_if(keys,
                [&](const PublicKey& key) { return Contains(stored.retired_keys, ToText(key)); });
  return keys;
}

Result<SignedPolicy> PolicyHolder::Open(std::string_view text, const Stored& stored) const {
  SEATRIAL_ASSIGN(SignedPolicy opened, OpenEnvelope(text, TrustedKeys(stored)));
  if (opened.policy.app.empty() || opened.policy.app == app_) return opened;
  if (app_.empty())
    return BadInput("the policy is for the app {}, and this one gave no id", opened.policy.app);
  return BadInput("the policy is for the app {}, not {}", opened.policy.app, app_);
}

Result<int64_t> PolicyHolder::Install(std::string_view signed_policy) const {
  if (folder_.empty()) return BadInput("a policy needs a state folder and a trusted key");
  SEATRIAL_TRY(MakeFolder(folder_));
  SEATRIAL_ASSIGN(const FileLock lock, FileLock::Take(folder_, 5 * kSecond));
  Stored stored = Read();
  SEATRIAL_ASSIGN(const SignedPolicy offered, Open(signed_policy, stored));
  const Policy& policy = offered.policy;
  if (Trim(signed_policy) == stored.signed_policy) return policy.version;

  const Result<SignedPolicy> held = Open(stored.signed_policy, stored);
  for (const PublicKey& key : TrustedKeys(stored)) {
    if (Retires(policy, key)) stored.retired_keys += ToText(key) + " ";
  }
  if (!Open(signed_policy, stored)) return BadInput("the policy retires the key that signed it");
  // A stolen key may have signed any version at all, so what only it vouches for binds nothing.
  if (held && Open(stored.signed_policy, stored)) {
    if (policy.version < held->policy.version) {
      return BadInput("version {} of the policy is older than the one held, {}", policy.version,
                      held->policy.version);
    }
    if (policy.version == held->policy.version && policy != held->policy)
      return BadInput("a different policy with version {} is held already", policy.version);
  }
  SweepTemporaries(folder_);
  SEATRIAL_TRY(WriteSealed(
      folder_ + kName, kFormat,
      Format("{}\n{}\n{}\n", stored.rollout_seed.empty() ? RandomId() : stored.rollout_seed,
             stored.retired_keys, Trim(signed_policy))));
  return policy.version;
}

std::optional<HeldPolicy> PolicyHolder::Load() const {
  if (folder_.empty()) return std::nullopt;
  Stored stored = Read();
  Result<SignedPolicy> held = Open(stored.signed_policy, stored);
  if (!held) return std::nullopt;
  return HeldPolicy{std::move(held->policy), std::move(stored.rollout_seed)};
}

std::string PolicyHolder::Stamp() const {
  const std::optional<FileInfo> info = folder_.empty() ? std::nullopt : InfoOf(folder_ + kName);
  return info ? Format("{} {} {}", info->inode, info->size, info->changed) : "";
}

}  // namespace seatrial
