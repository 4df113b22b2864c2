#include "render/chart.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include <climits>

#include "base/text.h"
#include "support/testing.h"

namespace seatrial {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pointwise;
using Values = std::vector<double>;

std::string Plain(double value) { return Format("{:g}", value); }

size_t Count(const Html& html, std::string_view part) {
  size_t count = 0;
  for (size_t at = 0; (at = html.markup().find(part, at)) != std::string::npos; ++at) ++count;
  return count;
}

// Every position and size that is given in percent.
Values Percentages(const Html& html) {
  Values values;
  for (const std::string_view piece : Split(html.markup(), '"')) {
    if (!piece.ends_with('%')) continue;
    if (const auto value = ParseReal(piece.substr(0, piece.size() - 1))) values.push_back(*value);
  }
  return values;
}

TEST(Axis, TicksAreRound) {
  EXPECT_THAT(Axis::Linear(Values{0.12, 0.18}).Ticks(5),
              Pointwise(DoubleEq(), {0.0, 0.05, 0.1, 0.15}));
  EXPECT_THAT(Axis::Linear(Values{-12, 25}).Ticks(5), ElementsAre(-10, 0, 10, 20));
  EXPECT_THAT(Axis::Log(Values{900, 12'000}).Ticks(5), ElementsAre(1000, 2000, 5000, 10'000));
  EXPECT_THAT(Axis::Log(Values{10, 1000}).Ticks(5), ElementsAre(10, 30, 100, 300, 1000));
  EXPECT_THAT(Axis::Log(Values{1, 1e8}).Ticks(5), ElementsAre(1, 1e2, 1e4, 1e6, 1e8));
  EXPECT_THAT(Axis::Log(Values{3000, 3010}).Ticks(5), ElementsAre(2500, 3000, 3500));
}

TEST(Axis, GivesEqualRatiosEqualLengths) {
  const Axis axis = Axis::Log(Values{1, 100});
  EXPECT_NEAR(axis.Percent(10), 50, 1e-9);
  EXPECT_NEAR(axis.Percent(2) - axis.Percent(1), axis.Percent(100) - axis.Percent(50), 1e-9);
}

TEST(Axis, HasTicksWhateverItsSpan) {
  for (int power = 0; power < 400; ++power) {
    const Values ends = {37, 37 * std::pow(1.05, power)};
    EXPECT_GE(Axis::Log(ends).Ticks(5).size(), 2) << ends[1];
    EXPECT_GE(Axis::Linear(ends).Ticks(5).size(), 2) << ends[1];
  }
}

TEST(FormatShare, NeverRoundsToAllOrNothing) {
  EXPECT_EQ(FormatShare(0), "0%");
  EXPECT_EQ(FormatShare(0.001), "<1%");
  EXPECT_EQ(FormatShare(0.374), "37%");
  EXPECT_EQ(FormatShare(0.999), ">99%");
  EXPECT_EQ(FormatShare(1), "100%");
}

TEST(ShareBar, SplitsInProportionAndSkipsWhatIsAbsent) {
  const Html bar = ShareBar(std::vector<Datum>{{"<a>", 0, 3}, {"b", 1, NAN}, {"c", 99, 1}});
  EXPECT_EQ(Count(bar, "<rect"), 2);
  EXPECT_THAT(bar.markup(), HasSubstr(R"(c0" x="0%" width="75%")"));
  EXPECT_THAT(bar.markup(), HasSubstr(R"(c7" x="75%" width="25%")"));
  EXPECT_THAT(bar.markup(), HasSubstr("<title>&#60;a&#62;: 75%</title>"));
}

TEST(ShareColumns, LeavesAStepWithoutDataEmpty) {
  const Html chart = ShareColumns(std::vector<std::string>{"Mon", "Tue", "Wed"},
                                  std::vector<Series>{{"a", 0, {1, 0, 5}}, {"b", 1, {3}}});
  EXPECT_THAT(chart.markup(), HasSubstr("<title>Mon\na: 25%\nb: 75%</title>"));
  EXPECT_THAT(chart.markup(), HasSubstr("<title>Wed\na: 100%</title>"));
  EXPECT_EQ(Count(chart, "<title>"), 2);
}

TEST(TrendLines, BreakAtGapsAndShowALonePoint) {
  const std::vector<std::string> steps(10, "day");
  const Html chart =
      TrendLines(steps, std::vector<Series>{{"a", 0, {5, 5, NAN, 5, NAN, 5, 5, 5}}}, Plain);
  EXPECT_THAT(chart.markup(),
              HasSubstr(R"(d="M5.0 50.0L15.0 50.0M55.0 50.0L65.0 50.0L75.0 50.0")"));
  EXPECT_THAT(chart.markup(), HasSubstr(R"(cx="35%" cy="50%")"));
  EXPECT_EQ(Count(chart, "<circle"), 1);
}

TEST(Distribution, PutsItsMassWhereTheAxisSays) {
  Histogram histogram;
  histogram.Add(10);
  const Html chart = Distribution(Axis::Log(Values{1, 100}), histogram, 0,
                                  std::vector<Datum>{{"P50", 0, 10}, {"P99", 0, NAN}}, Plain);
  EXPECT_THAT(chart.markup(), testing::ContainsRegex("M0 100H49\\..V12H50\\..V100H100V100Z"));
  EXPECT_THAT(chart.markup(), HasSubstr(R"(class="mark" x1="50%")"));
  EXPECT_THAT(chart.markup(), HasSubstr("<title>P50: 10</title>"));
}

TEST(IntervalBar, SpansTheIntervalAroundItsDot) {
  const Html bar = IntervalBar(Axis::Linear(Values{-1, 1}), {"shift", 0, 0.55}, {0, 1.1});
  EXPECT_THAT(bar.markup(), HasSubstr(R"(class="zero" x1="50%")"));
  EXPECT_THAT(bar.markup(), HasSubstr(R"(x="50%" y="9" width="50%")"));
  EXPECT_THAT(bar.markup(), HasSubstr(R"(cx="75%")"));
}

TEST(Charts, StayInTheirBoxesWithDegenerateData) {
  Histogram extreme;
  extreme.AddToBucket(INT_MIN, UINT64_MAX);
  extreme.AddToBucket(0, UINT64_MAX);
  extreme.AddToBucket(INT_MAX, 1);
  const std::vector<Values> cases = {{},
                                     {0},
                                     {7},
                                     {7, 7, 7},
                                     {NAN, NAN},
                                     {INFINITY, -INFINITY, 1},
                                     {DBL_MAX, DBL_MAX},
                                     {DBL_TRUE_MIN, DBL_MAX},
                                     {-DBL_MAX, DBL_MAX},
                                     {DBL_TRUE_MIN},
                                     {-3}};
  for (const Values& values : cases) {
    SCOPED_TRACE(testing::PrintToString(values));
    const std::vector<std::string> steps(values.size(), "step");
    const std::vector<Series> series = {{"a", 0, values}, {"b", 1, values}, {"c", 2, {}}};
    std::vector<Datum> data;
    for (const double value : values) data.push_back({"d", 0, value});
    const Axis log = Axis::Log(values);
    const Axis linear = Axis::Linear(values);
    Html all =
        Markup("{}{}{}{}{}{}{}", ShareBar(data), ShareColumns(steps, series),
               TrendLines(steps, series, Plain), AxisLabels(log, Plain), AxisLabels(linear, Plain),
               Distribution(log, {}, 0, data, Plain), Distribution(log, extreme, 0, data, Plain));
    for (const Datum& datum : data) all += IntervalBar(linear, datum, {values[0], values.back()});
    EXPECT_THAT(all.markup(), Not(testing::ContainsRegex("nan|inf")));
    EXPECT_LT(all.markup().size(), 10'000);
    EXPECT_THAT(Percentages(all), testing::Each(testing::AllOf(testing::Ge(0), testing::Le(100))));
    for (const Axis& axis : {log, linear}) {
      EXPECT_LT(axis.low(), axis.high());
      EXPECT_THAT(axis.Ticks(5), testing::SizeIs(testing::AllOf(testing::Ge(1), testing::Le(5))));
    }
  }
}

}  // namespace
}  // namespace seatrial
