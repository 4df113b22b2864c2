#pragma once

// Ed25519 key pairs and their files. No message ever quotes a secret key.

#include <array>
#include <string>
#include <string_view>

#include "policy/envelope.h"

namespace seatrial {

class SecretKey {
 public:
  static Result<SecretKey> Generate();
  // White space around the text is ignored.
  static Result<SecretKey> Parse(std::string_view text);

  // "seatrial.secret-key/1:BASE64URL" of the seed, which is all that NAME.key holds.
  std::string Reveal() const;
  const PublicKey& public_key() const { return public_key_; }
  Signature512 Sign(std::string_view bytes) const;

 private:
  using Seed = std::array<unsigned char, 32>;

  explicit SecretKey(const Seed& seed);

  std::array<unsigned char, 64> expanded_{};  // The seed, then the public key.
  PublicKey public_key_{};
};

// Writes NAME.key, which only its owner can read, and NAME.pub: both or neither, and never over
// another file.
Result<PublicKey> WriteKeyPair(const std::string& name);

Result<SecretKey> ReadSecretKey(const std::string& path);
Result<PublicKey> ReadPublicKey(const std::string& path);

}  // namespace seatrial
