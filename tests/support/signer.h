#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include <sodium.h>

#include "policy/envelope.h"

namespace seatrial {

// A key pair that is the same for the same number.
struct Signer {
  explicit Signer(unsigned char number) {
    const std::array<unsigned char, crypto_sign_SEEDBYTES> seed = {number};
    crypto_sign_seed_keypair(key.data(), secret.data(), seed.data());
  }

  PublicKey key{};
  std::array<unsigned char, crypto_sign_SECRETKEYBYTES> secret{};
};

inline std::string Signed(const Policy& policy, const std::vector<Signer>& signers) {
  std::vector<PublicKey> keys(signers.size());
  std::ranges::transform(signers, keys.begin(), &Signer::key);
  const std::string bytes = BytesToSign(policy, keys);
  std::vector<Signature512> signatures;
  for (const Signer& signer : signers) {
    crypto_sign_detached(signatures.emplace_back().data(), nullptr,
                         reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
                         signer.secret.data());
  }
  return CloseEnvelope(bytes, signatures);
}

}  // namespace seatrial
