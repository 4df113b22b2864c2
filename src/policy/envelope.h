#pragma once

// The signed file: one line of ASCII, with no newline. docs/formats.md gives the layout.

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "policy/policy.h"

namespace seatrial {

using PublicKey = std::array<unsigned char, 32>;
using Signature512 = std::array<unsigned char, 64>;

inline constexpr size_t kMaxSignedPolicyBytes = 256 << 10;
inline constexpr size_t kMostSigners = 4;

// "seatrial.public-key/1:BASE64URL", which is all that NAME.pub holds.
std::string ToText(const PublicKey& key);
// White space around it is ignored.
Result<PublicKey> ParsePublicKey(std::string_view text);

struct SignedPolicy {
  Policy policy;
  std::vector<PublicKey> signers;
};

// Refuses the file unless every signature holds and one is by a `trusted` key; only then is the
// policy parsed. White space around the text is ignored.
Result<SignedPolicy> OpenEnvelope(std::string_view text, std::span<const PublicKey> trusted);

// As OpenEnvelope, trusting whoever signed. It is for a carrier, never for a device.
Result<SignedPolicy> PeekIntoEnvelope(std::string_view text);

// The bytes that each of `signers` must sign, and the file made from them and the signatures.
std::string BytesToSign(const Policy& policy, std::span<const PublicKey> signers);
std::string CloseEnvelope(std::string_view signed_bytes, std::span<const Signature512> signatures);

// Unpadded base64url. Decoding refuses any text that encoding would not have made.
std::string ToBase64(std::string_view bytes);
std::optional<std::string> FromBase64(std::string_view text);

}  // namespace seatrial
