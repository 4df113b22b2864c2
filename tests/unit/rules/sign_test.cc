#include "rules/sign.h"

#include "support/testing.h"

namespace seatrial {
namespace {

// RFC 8032, section 7.1, test 1, in the base64url of RFC 8037, appendix A.1.
constexpr std::string_view kSecret =
    "seatrial.secret-key/1:nWGxne_9WmC6hEr0kuwsxERJxWl7MmkZcDusAxyuf2A";
constexpr std::string_view kPublic =
    "seatrial.public-key/1:11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo";

TEST(SecretKey, IsAnEd25519Seed) {
  const SecretKey key = Unwrap(SecretKey::Parse(kSecret));
  EXPECT_EQ(ToText(key.public_key()), kPublic);
  EXPECT_EQ(key.Reveal(), kSecret);
  EXPECT_THAT(SecretKey::Parse(kSecret.substr(0, 50)), IsBadInput("damaged"));
  EXPECT_THAT(SecretKey::Parse(kPublic), IsBadInput("this is a public key"));
}

TEST(Sign, EverySignerOpensIt) {
  const Policy policy = {.version = 2, .expires = 9, .rules = {{"a", "b", Effect::kDeny, "gpu"}}};
  std::vector<SecretKey> keys;
  while (keys.size() < kMostSigners) keys.push_back(Unwrap(SecretKey::Generate()));
  const std::string text = Unwrap(SignPolicy(policy, keys));
  for (const SecretKey& key : keys) {
    EXPECT_EQ(Unwrap(OpenEnvelope(text, {&key.public_key(), 1})).policy, policy);
  }
  EXPECT_THAT(SignPolicy(policy, std::vector{keys[0], keys[0]}), IsBadInput("given twice"));
  keys.push_back(Unwrap(SecretKey::Generate()));
  EXPECT_THAT(SignPolicy(policy, keys), IsBadInput("1 to 4 keys"));
}

TEST(Sign, RefusesWhatIsTooLargeForADevice) {
  const std::vector keys = {Unwrap(SecretKey::Generate())};
  Policy policy = {.version = 1, .app = std::string(kMaxSignedPolicyBytes * 3 / 4 - 200, 'a')};
  EXPECT_LE(Unwrap(SignPolicy(policy, keys)).size(), kMaxSignedPolicyBytes);
  policy.app.append(200, 'a');
  EXPECT_THAT(SignPolicy(policy, keys), IsBadInput("a device takes 262144"));
}

TEST(Sign, ALowerVersionSupersedesOnlyByRetiringEverySigner) {
  const SignedPolicy held = {{.version = 9}, {PublicKey{1}, PublicKey{2}}};
  Policy next = {.version = 2, .retire_keys = {ToText(held.signers[0])}};
  EXPECT_THAT(CheckSupersedes(held, next), IsBadInput("version: 10"));
  next.retire_keys.push_back(ToText(held.signers[1]));
  EXPECT_TRUE(CheckSupersedes(held, next));
}

}  // namespace
}  // namespace seatrial
