#include "job/agent.h"

#include "support/testing.h"

namespace seatrial::agent {
namespace {

Done Finished() {
  TrialResult result{.model = {"m.tflite"}, .notes = {"two\nlines"}};
  result.evidence.push_back({.backend = {.threads = 2}, .status = Status::kPassed});
  return {result};
}

TEST(Agent, AMessageSurvivesAShellThatRewritesLineEnds) {
  const std::string line = EncodeLine(Finished());
  EXPECT_EQ(line.find('\n'), std::string::npos);
  const TrialResult result = std::get<Done>(DecodeLine(line + "\r").value()).result;
  EXPECT_EQ(result.notes.at(0), "two\nlines");
  EXPECT_EQ(result.evidence.at(0).backend.threads, 2);
}

TEST(Agent, ALineThatIsCutOrDamagedIsNoEndMarker) {
  const std::string line = EncodeLine(Finished());
  for (size_t i = 0; i < line.size(); ++i) {
    EXPECT_FALSE(DecodeLine(line.substr(0, i))) << i;
    std::string damaged = line;
    damaged[i] = damaged[i] == '1' ? '2' : '1';
    const std::optional<Message> message = DecodeLine(damaged);
    EXPECT_FALSE(message && std::holds_alternative<Done>(*message)) << i;
  }
}

TEST(Agent, AnotherReleaseIsNamed) {
  const Message message = DecodeLine("seatrial-agent 9.0.0+7.7 00 00").value();
  EXPECT_THAT(std::get<Failed>(message).error.message, testing::HasSubstr("is 9.0.0+7.7"));
}

}  // namespace
}  // namespace seatrial::agent
