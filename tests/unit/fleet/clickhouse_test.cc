// What needs no ClickHouse. tests/integration/fleet runs the store itself.

#include "fleet/store/clickhouse/address.h"
#include "fleet/store/clickhouse/host.h"
#include "fleet/store/clickhouse/row_binary.h"
#include "support/testing.h"

namespace seatrial::clickhouse {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(ClickHouseAddressTest, ReadsOneHost) {
  const Address address = Unwrap(ParseAddress("clickhouse://localhost:8123/fleet"));
  EXPECT_FALSE(address.tls);
  EXPECT_EQ(address.user, "default");
  EXPECT_THAT(address.hosts, ElementsAre("localhost:8123"));
  EXPECT_EQ(address.database, "fleet");
  EXPECT_EQ(address.cluster, "");
}

TEST(ClickHouseAddressTest, ReadsACluster) {
  const Address address =
      Unwrap(ParseAddress("clickhouses://me@team@a.test:8443,[::1]:8444/my-fleet/?cluster=eu_1"));
  EXPECT_TRUE(address.tls);
  EXPECT_EQ(address.user, "me@team");
  EXPECT_THAT(address.hosts, ElementsAre("a.test:8443", "[::1]:8444"));
  EXPECT_EQ(address.database, "my-fleet");
  EXPECT_EQ(address.cluster, "eu_1");
}

TEST(ClickHouseAddressTest, NamesWhatIsWrong) {
  const auto cases = std::to_array<std::pair<std::string, std::string>>({
      {"http://a:1/d", "another scheme"},
      {"clickhouse://", "HTTP port"},
      {"clickhouse://a/d", "HTTP port"},
      {"clickhouse://a:0/d", "HTTP port"},
      {"clickhouse://a:65536/d", "HTTP port"},
      {"clickhouse://a:1,/d?cluster=c", "HTTP port"},
      {"clickhouse://a:1,a:1/d?cluster=c", "listed twice"},
      {"clickhouse://a:1,b:1/d", "name of their cluster"},
      {"clickhouse://a:1", "DATABASE is"},
      {"clickhouse://a:1/d`x", "DATABASE is"},
      {"clickhouse://a:1/d/e", "DATABASE is"},
      {"clickhouse://a:1/" + std::string(129, 'd'), "DATABASE is"},
      {"clickhouse://a:1/d?cluster=", "NAME is"},
      {"clickhouse://a:1/d?cluster=c'", "NAME is"},
      {"clickhouse://a:1/d?secure=1", "only parameter"},
      {"clickhouse://a:1/d?cluster=c&cluster=e", "only parameter"},
      {"clickhouse://me\r\nx@a:1/d", "USER is"},
  });
  for (const auto& [url, cause] : cases) EXPECT_THAT(ParseAddress(url), IsBadInput(cause)) << url;
}

TEST(ClickHouseAddressTest, RefusesAPasswordWithoutRepeatingIt) {
  for (const char* url : {"clickhouse://me:hunter2@a:1/d", "clickhouse://me:hunter2/?@x@a:1/d",
                          "clickhouse://a:1/d?password=hunter2"}) {
    const Result<Address> address = ParseAddress(url);
    ASSERT_THAT(address, IsBadInput(kPasswordVariable));
    EXPECT_THAT(address.error().message, Not(HasSubstr("hunter2")));
  }
}

TEST(ClickHouseQuoteTest, LeavesNothingThatEndsTheLiteral) {
  EXPECT_EQ(Quote(""), "''");
  EXPECT_EQ(Quote("gpu:precision=fp16"), "'gpu:precision=fp16'");
  EXPECT_EQ(Quote("a'b\\"), R"('a\x27b\x5C')");
  EXPECT_EQ(Quote("\0\n\xC3\xA9"s), R"('\x00\x0A\xC3\xA9')");
}

TEST(RowBinaryTest, WritesWhatClickHouseDocuments) {
  RowWriter row;
  row.Write(int16_t{-2}, true, "ab"s, std::optional<uint8_t>(), std::optional<float>(1),
            std::vector<uint16_t>{1, 2}, std::array<uint8_t, 2>{7, 8});
  EXPECT_EQ(row.bytes(), "\xFE\xFF\1\2ab\1\0\0\0\x80\x3F\2\1\0\2\0\7\x08"s);

  RowWriter long_text;
  long_text.Write(std::string(300, 'x'));
  EXPECT_EQ(long_text.bytes(), "\xAC\2" + std::string(300, 'x'));
}

TEST(RowBinaryTest, ACountBeyondTheBytesAllocatesNothing) {
  const std::string huge = std::string(9, '\xFF') + '\1';
  std::string text;
  std::vector<uint64_t> items;
  EXPECT_FALSE(RowReader(huge).Read(text));
  EXPECT_FALSE(RowReader(huge).Read(items));
  EXPECT_FALSE(RowReader(std::string(40, '\xFF')).Read(text));
}

class RowStreamTest : public testing::Test {
 protected:
  using Row = std::tuple<std::string, std::optional<int64_t>, std::vector<int16_t>>;

  RowStreamTest() {
    for (const auto& [text, number, items] : rows_) {
      answer_.Write(RowStream::kRowMark, text, number, items);
      ends_.push_back(answer_.bytes().size());
    }
  }

  RowStream NewStream() {
    seen_.clear();
    return RowStream(EachRow<std::string, std::optional<int64_t>, std::vector<int16_t>>(
        [this](const auto&... columns) { seen_.emplace_back(columns...); }));
  }

  const std::vector<Row> rows_ = {
      {"", std::nullopt, {}}, {std::string(200, '\xFF'), -1, {-320, 1023}}, {"last", 7, {1}}};
  RowWriter answer_;
  std::vector<size_t> ends_ = {0};
  std::vector<Row> seen_;
};

TEST_F(RowStreamTest, GivesEachRowOnceHoweverTheBytesArrive) {
  const std::string_view bytes = answer_.bytes();
  for (size_t piece = 1; piece <= bytes.size(); ++piece) {
    RowStream stream = NewStream();
    for (size_t at = 0; at < bytes.size(); at += piece)
      ASSERT_TRUE(stream.Feed(bytes.substr(at, piece)));
    ASSERT_EQ(seen_, rows_) << piece;
    ASSERT_EQ(stream.pending(), "");
  }
}

TEST_F(RowStreamTest, AnErrorAfterAnyByteIsNotAWholeAnswer) {
  const std::string error = "Code: 241. DB::Exception: Memory limit (for query) exceeded\n";
  for (size_t cut = 0; cut <= answer_.bytes().size(); ++cut) {
    RowStream stream = NewStream();
    stream.Feed(answer_.bytes().substr(0, cut));
    const bool between_rows = std::ranges::count(ends_, cut) > 0;
    ASSERT_EQ(stream.pending().empty(), between_rows) << cut;
    const bool goes_on = stream.Feed(error);
    if (between_rows) {
      ASSERT_FALSE(goes_on) << cut;
      ASSERT_EQ(stream.pending(), error);
    }
    // An error that exactly filled the last row would leave nothing, but no row has room for it.
    ASSERT_NE(stream.pending(), "") << cut;
  }
}

}  // namespace
}  // namespace seatrial::clickhouse
