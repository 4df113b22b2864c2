#include "rules/keys.h"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>

#include <sodium.h>

#include "base/file.h"
#include "base/text.h"
#include "rules/user_file.h"

namespace seatrial {
namespace {

constexpr std::string_view kPrefix = "seatrial.secret-key/1:";
constexpr size_t kMaxKeyFileBytes = 1 << 20;

Result<> CreateFile(const std::string& path, std::string_view contents, mode_t mode) {
  const UniqueFd fd(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!fd && errno == EEXIST) return BadInput("{}: exists, and a key is never overwritten", path);
  if (!fd) return FailWithErrno(ErrorCode::kBadInput, path);
  if (WriteAll(fd.get(), contents) && ::fsync(fd.get()) == 0) return {};
  const Failure failure = FailWithErrno(ErrorCode::kUnavailable, path);
  ::unlink(path.c_str());
  return failure;
}

}  // namespace

SecretKey::SecretKey(const Seed& seed) {
  crypto_sign_ed25519_seed_keypair(public_key_.data(), expanded_.data(), seed.data());
}

Result<SecretKey> SecretKey::Generate() {
  if (sodium_init() < 0) return Fail(ErrorCode::kUnavailable, "there is no source of randomness");
  Seed seed;
  randombytes_buf(seed.data(), seed.size());
  return SecretKey(seed);
}

Result<SecretKey> SecretKey::Parse(std::string_view text) {
  text = Trim(text);
  if (ParsePublicKey(text)) return BadInput("this is a public key; signing needs the .key file");
  if (!text.starts_with(kPrefix)) {
    return BadInput("this is not a secret key that `policy keygen` made");
  }
  const std::string bytes = FromBase64(text.substr(kPrefix.size())).value_or("");
  Seed seed;
  if (bytes.size() != seed.size()) return BadInput("the secret key is damaged");
  std::ranges::copy(bytes, seed.begin());
  return SecretKey(seed);
}

std::string SecretKey::Reveal() const {
  return std::string(kPrefix) +
         ToBase64({reinterpret_cast<const char*>(expanded_.data()), sizeof(Seed)});
}

Signature512 SecretKey::Sign(std::string_view bytes) const {
  Signature512 signature;
  crypto_sign_ed25519_detached(signature.data(), nullptr,
                               reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
                               expanded_.data());
  return signature;
}

Result<PublicKey> WriteKeyPair(const std::string& name) {
  if (name.ends_with('/'))
    return BadInput("{}: give the pair a name, such as {}release", name, name);
  SEATRIAL_ASSIGN(const SecretKey key, SecretKey::Generate());
  // The public half goes first, so that a failure leaves no secret behind.
  const std::string public_path = name + ".pub";
  SEATRIAL_TRY(CreateFile(public_path, ToText(key.public_key()) + "\n", 0644));
  const Result<> created = CreateFile(name + ".key", key.Reveal() + "\n", 0600);
  if (!created) ::unlink(public_path.c_str());
  return created.map([&] { return key.public_key(); });
}

Result<SecretKey> ReadSecretKey(const std::string& path) {
  SEATRIAL_ASSIGN(const std::string text, ReadSecretFile(path, kMaxKeyFileBytes));
  Result<SecretKey> key = SecretKey::Parse(text);
  if (!key) return Within(path, key.error());
  return key;
}

Result<PublicKey> ReadPublicKey(const std::string& path) {
  SEATRIAL_ASSIGN(const std::string text, ReadPlainFile(path, kMaxKeyFileBytes));
  Result<PublicKey> key = ParsePublicKey(text);
  if (!key) return Within(path, key.error());
  return key;
}

}  // namespace seatrial
