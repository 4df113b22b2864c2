#include "render/html.h"

#include <cmath>
#include <initializer_list>

#include "render/page.h"
#include "support/testing.h"

namespace seatrial {
namespace {

using testing::HasSubstr;

bool Safe(std::string_view markup, std::initializer_list<Hole> holes) {
  return IsSafeMarkup(markup, holes);
}

static_assert(!std::is_constructible_v<Html, std::string>);
static_assert(!std::is_constructible_v<Html, const char*>);
static_assert(!std::is_constructible_v<Html::Literal<>, std::string>);

TEST(IsSafeMarkup, TakesValuesOnlyWhereTheyAreInert) {
  EXPECT_TRUE(Safe("<p>{}{}</p>", {Hole::kText, Hole::kHtml}));
  EXPECT_TRUE(Safe(R"(<a href="{}" title="a > {}">)", {Hole::kLink, Hole::kText}));
  EXPECT_TRUE(Safe(R"(<rect class="" x="{}%"/>)", {Hole::kNumber}));

  EXPECT_FALSE(Safe(R"(<a href="{}">)", {Hole::kText}));
  EXPECT_FALSE(Safe(R"(<a onclick="{}">)", {Hole::kText}));
  EXPECT_FALSE(Safe(R"(<a style="{}">)", {Hole::kText}));
  EXPECT_FALSE(Safe(R"(<a title="{}">)", {Hole::kHtml}));
  EXPECT_FALSE(Safe("<a title={}>", {Hole::kText}));
  EXPECT_FALSE(Safe("<a title='{}'>", {Hole::kText}));
  EXPECT_FALSE(Safe("<{}>", {Hole::kText}));
  EXPECT_FALSE(Safe("<script>{}</script>", {Hole::kText}));
}

TEST(IsSafeMarkup, WantsWholeTagsAndAValueForEachHole) {
  EXPECT_FALSE(Safe(R"(<a href=")", {}));
  EXPECT_FALSE(Safe("<a", {}));
  EXPECT_FALSE(Safe("{}{}", {Hole::kText}));
  EXPECT_FALSE(Safe("{}", {Hole::kText, Hole::kText}));
}

TEST(Html, EscapesTextButNotOtherHtml) {
  const Html inner = Markup("<b>{}</b>", R"(<i a="b" c='d'>&amp;{})");
  EXPECT_EQ(Markup("<p>{}{}</p>", inner, "é模型😀").markup(),
            "<p><b>&#60;i a=&#34;b&#34; c=&#39;d&#39;&#62;&#38;amp;{}</b>é模型😀</p>");
}

TEST(Html, SpellsOutWhatCouldHideOrReorderText) {
  const std::string override = {'\xe2', '\x80', '\xae'};
  const std::string isolate = {'\xe2', '\x81', '\xa6'};
  EXPECT_EQ(Markup("{}", "a" + override + "b" + isolate + "\xd8\x9c").markup(),
            R"(a\u202eb\u2066\u061c)");
  EXPECT_EQ(Markup("{}", std::string("\0\n\xe2<", 4)).markup(), R"(\x00\x0a\xe2&#60;)");
}

RC_GTEST_PROP(Html, NoTextEndsAnAttributeOrOpensATag, (const std::string& text)) {
  RC_ASSERT(Markup("{}", text).markup().find_first_of("<>\"'\n") == std::string::npos);
}

TEST(Html, WritesNumbersThatSvgCanRead) {
  EXPECT_EQ(Markup("{} {} {} {} {}", 12.3456, 50.0, -0.001, NAN, INFINITY).markup(),
            "12.35 50 0 0 0");
  EXPECT_EQ(Markup("{}", INT64_MAX).markup(), "9223372036854775807");
}

TEST(Html, KeepsLineBreaksOnlyOnRequest) {
  EXPECT_EQ(Lines("\na<\n\n\tb\n").markup(), "\na&#60;\n\n\\x09b");
  EXPECT_TRUE(Lines("").empty());
}

TEST(Link, EncodesAllButUnreservedCharacters) {
  const Link link({{"a", "x&y=z#/?+ %\"é"}, {"b", ""}, {"c", "Az09-._~"}}, "to p");
  EXPECT_EQ(link.url(), "?a=x%26y%3Dz%23%2F%3F%2B%20%25%22%C3%A9&b=&c=Az09-._~#to%20p");
  EXPECT_EQ(Markup(R"(<a href="{}">)", Link({{"a", "1"}, {"b", "2"}})).markup(),
            R"(<a href="?a=1&#38;b=2">)");
}

TEST(Page, HasItsTitleAsTextAndOneStyleSheet) {
  const std::string page = Page("</title>", "p { color: red }", Markup("<p>hello</p>"));
  EXPECT_THAT(page, HasSubstr("<title>&#60;/title&#62;</title>"));
  EXPECT_THAT(page, HasSubstr("p { color: red }</style>\n<body><p>hello</p></body>"));
  EXPECT_EQ(page.find("<style"), page.rfind("<style"));
}

}  // namespace
}  // namespace seatrial
