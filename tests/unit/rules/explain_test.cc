#include "rules/explain.h"

#include "support/testing.h"

namespace seatrial {
namespace {

using testing::HasSubstr;

TEST(Explain, AnExpiredPolicyKeepsOnlyItsDenies) {
  const Policy policy = {
      .version = 1,
      .expires = 100,
      .rules = {{"a", "fast", Effect::kAllow, "gpu"}, {"b", "wrong", Effect::kDeny, "npu"}}};
  const Backend gpu = Unwrap(ParseBackend("gpu"));
  const Explanation before = Explain(policy, {}, gpu, 99);
  EXPECT_FALSE(before.expired);
  EXPECT_EQ(before.outcome.effect(), Effect::kAllow);

  const Explanation after = Explain(policy, {}, gpu, 100);
  EXPECT_EQ(after.outcome.effect(), Effect::kProbe);
  EXPECT_THAT(after.considered.at(0).outcome.why, HasSubstr("expired"));
  EXPECT_THAT(ExplanationJson(after), HasSubstr("\"expired\": true"));
  EXPECT_THAT(ExplanationText(after), HasSubstr("its denies stand"));
  EXPECT_EQ(Explain(policy, {}, Unwrap(ParseBackend("npu")), 100).outcome.effect(), Effect::kDeny);
}

}  // namespace
}  // namespace seatrial
