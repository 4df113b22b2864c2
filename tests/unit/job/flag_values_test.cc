#include "job/flag_values.h"

#include "support/testing.h"

namespace seatrial {
namespace {

TEST(FlagValues, Shapes) {
  EXPECT_THAT(Unwrap(ParseNamedShape("1x128x3")), testing::FieldsAre("", Shape{1, 128, 3}));
  EXPECT_THAT(Unwrap(ParseNamedShape("x=y:0=2, 4")), testing::FieldsAre("x=y:0", Shape{2, 4}));
  for (const char* bad : {"", "1x", "0x3", "-1x3", "1x2,3", "99999999999"}) {
    EXPECT_THAT(ParseNamedShape(bad), IsBadInput("not a shape")) << bad;
  }
}

TEST(FlagValues, Shares) {
  EXPECT_DOUBLE_EQ(Unwrap(ParseShare("0.5%")), 0.005);
  EXPECT_DOUBLE_EQ(Unwrap(ParseShare("0.02")), 0.02);
  for (const char* bad : {"1", "2", "101%", "-1%", "%", "nan"})
    EXPECT_THAT(ParseShare(bad), IsBadInput("not a share")) << bad;
}

TEST(FlagValues, CountsAndSeconds) {
  EXPECT_EQ(Unwrap(ParseCount("10", 10)), 10);
  for (const char* bad : {"0", "11", "1.5", "1e3"})
    EXPECT_THAT(ParseCount(bad, 10), IsBadInput("from 1 to 10")) << bad;
  EXPECT_EQ(Unwrap(ParseSeconds("0.25")), 250 * kMillisecond);
  EXPECT_THAT(ParseSeconds("0"), IsBadInput("seconds"));
}

TEST(FlagValues, Quantization) {
  EXPECT_EQ(Unwrap(ParseQuantization("0.5,-128")), (Quantization{0.5, -128}));
  EXPECT_EQ(Unwrap(ParseQuantization("0.25")), (Quantization{0.25, 0}));
  EXPECT_THAT(ParseQuantization("0.5,1.5"), IsBadInput("ZERO_POINT"));
}

}  // namespace
}  // namespace seatrial
