#include "policy/envelope.h"

#include <algorithm>
#include <cstring>

#include <sodium.h>

#include "base/text.h"

// Nothing here needs sodium_init, which only seeds the random source and picks implementations of
// other primitives. Calling it would link all of those into every app.

namespace seatrial {
namespace {

constexpr std::string_view kPolicyFamily = "seatrial.policy/";
constexpr std::string_view kPolicyPrefix = "seatrial.policy/1:";
constexpr std::string_view kKeyPrefix = "seatrial.public-key/1:";
constexpr int kBase64 = sodium_base64_VARIANT_URLSAFE_NO_PADDING;

const unsigned char* Raw(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

std::string_view AsChars(std::span<const unsigned char> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// The prefix, the number of signers, their keys, the policy, and their signatures of all that.
Result<std::string> Unwrap(std::string_view text) {
  if (text.size() > kMaxSignedPolicyBytes)
    return BadInput("a signed policy is at most {} bytes", kMaxSignedPolicyBytes);
  text = Trim(text);
  if (!text.starts_with(kPolicyFamily)) return BadInput("this is not a signed policy");
  if (!text.starts_with(kPolicyPrefix))
    return BadInput("the policy's format is not one that this release reads");
  const std::optional<std::string> bytes = FromBase64(text.substr(kPolicyPrefix.size()));
  if (!bytes || bytes->empty()) return BadInput("the signed policy is damaged");
  return std::string(kPolicyPrefix) + *bytes;
}

Result<SignedPolicy> Open(std::string_view text,
                          std::optional<std::span<const PublicKey>> trusted) {
  SEATRIAL_ASSIGN(const std::string bytes, Unwrap(text));
  const size_t count = static_cast<unsigned char>(bytes[kPolicyPrefix.size()]);
  const size_t keys_at = kPolicyPrefix.size() + 1;
  const size_t policy_at = keys_at + count * sizeof(PublicKey);
  if (count == 0 || count > kMostSigners || bytes.size() < policy_at + count * sizeof(Signature512))
    return BadInput("the signed policy is damaged");
  const size_t signatures_at = bytes.size() - count * sizeof(Signature512);

  std::vector<PublicKey> signers(count);
  bool is_trusted = !trusted;
  for (size_t i = 0; i < count; ++i) {
    std::memcpy(signers[i].data(), &bytes[keys_at + i * sizeof(PublicKey)], sizeof(PublicKey));
    if (crypto_sign_ed25519_verify_detached(Raw(bytes) + signatures_at + i * sizeof(Signature512),
                                            Raw(bytes), signatures_at, signers[i].data()) != 0) {
      return BadInput("the policy does not match its signature");
    }
    is_trusted = is_trusted || std::ranges::count(*trusted, signers[i]) > 0;
  }
  if (!is_trusted)
    return BadInput("the policy is signed by a key that is not trusted, {}", ToText(signers[0]));
  SEATRIAL_ASSIGN(Policy policy, DecodePolicy(std::string_view(bytes).substr(
                                     policy_at, signatures_at - policy_at)));
  return SignedPolicy{std::move(policy), std::move(signers)};
}

}  // namespace

std::string ToBase64(std::string_view bytes) {
  std::string text(sodium_base64_encoded_len(bytes.size(), kBase64), '\0');
  sodium_bin2base64(text.data(), text.size(), Raw(bytes), bytes.size(), kBase64);
  text.pop_back();
  return text;
}

std::optional<std::string> FromBase64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  size_t size = 0;
  if (sodium_base642bin(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size(), text.data(),
                        text.size(), nullptr, &size, nullptr, kBase64) != 0) {
    return std::nullopt;
  }
  bytes.resize(size);
  // libsodium 1.0.18 reads any byte past ASCII as an underscore.
  if (ToBase64(bytes) != text) return std::nullopt;
  return bytes;
}

std::string ToText(const PublicKey& key) {
  return std::string(kKeyPrefix) + ToBase64(AsChars(key));
}

Result<PublicKey> ParsePublicKey(std::string_view text) {
  text = Trim(text);
  // The text is never quoted: it may be a secret key.
  if (!text.starts_with(kKeyPrefix)) return BadInput("a public key begins with {}", kKeyPrefix);
  const std::string bytes = FromBase64(text.substr(kKeyPrefix.size())).value_or("");
  PublicKey key;
  if (bytes.size() != key.size()) return BadInput("the public key is damaged");
  std::memcpy(key.data(), bytes.data(), key.size());
  return key;
}

Result<SignedPolicy> OpenEnvelope(std::string_view text, std::span<const PublicKey> trusted) {
  return Open(text, trusted);
}

Result<SignedPolicy> PeekIntoEnvelope(std::string_view text) { return Open(text, std::nullopt); }

std::string BytesToSign(const Policy& policy, std::span<const PublicKey> signers) {
  std::string bytes(kPolicyPrefix);
  bytes += static_cast<char>(signers.size());
  for (const PublicKey& signer : signers) bytes += AsChars(signer);
  return bytes + EncodePolicy(policy);
}

std::string CloseEnvelope(std::string_view signed_bytes, std::span<const Signature512> signatures) {
  std::string bytes(signed_bytes.substr(kPolicyPrefix.size()));
  for (const Signature512& signature : signatures) bytes += AsChars(signature);
  return std::string(kPolicyPrefix) + ToBase64(bytes);
}

}  // namespace seatrial
