#include "job/npy.h"

#include <numeric>

#include "base/text.h"
#include "support/testing.h"

namespace seatrial {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

std::string WithHeader(const std::string& header, const std::string& data, int version = 1) {
  std::string file = "\x93NUMPY"s + static_cast<char>(version) + '\0';
  for (int byte = 0; byte < (version == 1 ? 2 : 4); ++byte) {
    file += static_cast<char>(header.size() >> (8 * byte));
  }
  return file + header + data;
}

std::string Header(std::string_view dtype, std::string_view shape, bool fortran_order = false) {
  return Format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}   \n", dtype,
                fortran_order ? "True" : "False", shape);
}

// The result borrows `file`.
Result<NpyArray> Parse(const std::string& file) { return ParseNpy(AsBytes(file)); }

std::vector<double> ValuesOf(const std::string& file) {
  const NpyArray array = Unwrap(Parse(file));
  return array.Values(0, array.elements());
}

TEST(Npy, ReadsEachTypeInBothByteOrders) {
  struct Case {
    std::string code;
    ElementType type;
    std::string big_endian;
    double value;
  };
  using enum ElementType;
  for (const Case& c : std::vector<Case>{
           {"b1", kBool, "\x02", 1},
           {"i1", kInt8, "\xfe", -2},
           {"u1", kUint8, "\xfe", 254},
           {"i2", kInt16, "\xff\xfe", -2},
           {"u2", kUint16, "\xff\xfe", 65534},
           {"i4", kInt32, "\xff\xff\xff\xfe", -2},
           {"u4", kUint32, "\xff\xff\xff\xfe", 4294967294},
           {"i8", kInt64, "\xff\xff\xff\xff\xff\xff\xff\xfe", -2},
           {"u8", kUint64, "\x80\0\0\0\0\0\0\0"s, 0x1p63},
           {"f2", kFloat16, "\x3e\0"s, 1.5},
           {"f4", kFloat32, "\x3f\xc0\0\0"s, 1.5},
           {"f8", kFloat64, "\x3f\xf8\0\0\0\0\0\0"s, 1.5},
       }) {
    SCOPED_TRACE(c.code);
    const std::string zero(c.big_endian.size(), '\0');
    const std::string little_endian(c.big_endian.rbegin(), c.big_endian.rend());
    for (const std::string& file :
         {WithHeader(Header(">" + c.code, "(2,)"), zero + c.big_endian),
          WithHeader(Header("<" + c.code, "(2,)"), zero + little_endian)}) {
      EXPECT_EQ(Unwrap(Parse(file)).type, c.type);
      EXPECT_THAT(ValuesOf(file), ElementsAre(0, c.value));
    }
  }
}

TEST(Npy, ReadsVersionsOneToThree) {
  const std::string header = Header("|u1", "(2,)") + std::string(300, ' ');
  for (const int version : {1, 2, 3}) {
    EXPECT_THAT(ValuesOf(WithHeader(header, "\1\2", version)), ElementsAre(1, 2));
  }
  EXPECT_THAT(Parse(WithHeader(header, "\1\2", 4)), IsBadInput("version 4"));
}

TEST(Npy, ReadsHeadersFromOtherWriters) {
  const std::string header = R"({"shape":(1L,2L),"fortran_order":False,"descr":"u1"})";
  EXPECT_THAT(Unwrap(Parse(WithHeader(header, "\1\2"))).shape, ElementsAre(1, 2));
}

TEST(Npy, ReadsAScalar) {
  EXPECT_THAT(ValuesOf(WithHeader(Header("|u1", "()"), "\7")), ElementsAre(7));
}

TEST(Npy, GivesFortranOrderInCOrder) {
  std::string data(12, '\0');
  std::iota(data.begin(), data.end(), '\0');
  const std::string file = WithHeader(Header("|u1", "(2, 3, 2)", true), data);
  EXPECT_THAT(ValuesOf(file), ElementsAre(0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11));
  EXPECT_THAT(Unwrap(Parse(file)).Values(5, 3), ElementsAre(10, 1, 7));
}

TEST(Npy, SaysWhatAnotherFileIs) {
  EXPECT_THAT(Parse("PK\3\4 and so on"), IsBadInput(".npz"));
  EXPECT_THAT(Parse("version https://git-lfs.github.com/spec/v1\n"), IsBadInput("Git LFS"));
  EXPECT_THAT(Parse("\x1f\x8b\x08"), IsBadInput("gzip"));
  EXPECT_THAT(Parse("1,2,3\n"), IsBadInput("not a .npy file"));
}

TEST(Npy, SaysWhatAnotherDtypeIs) {
  EXPECT_THAT(Parse(WithHeader(Header("|O", "(1,)"), "x")), IsBadInput("pickled"));
  EXPECT_THAT(Parse(WithHeader(Header("<U1", "(1,)"), "xxxx")), IsBadInput("strings"));
  EXPECT_THAT(Parse(WithHeader(Header("<c8", "(1,)"), "x")), IsBadInput("complex"));
  EXPECT_THAT(Parse(WithHeader(Header("<f16", "(1,)"), "x")), IsBadInput("unsupported dtype"));
  EXPECT_THAT(Parse(WithHeader("{'descr': [('a', '<i4')], ", "")), IsBadInput("structured"));
}

TEST(Npy, RefusesDamagedHeaders) {
  for (const std::string& header :
       {Header("|u1", "(-1,)"), Header("|u1", "(4294967297,)"), Header("|u1", "(1 1)"),
        Header("|u1", "(,)"), Header("|u1", "(1,), 'more': 1"), Header("|u1", "(1,)") + "x",
        "{'descr': '|u1', 'shape': (1,)}"s, "{'descr"s, ""s}) {
    EXPECT_THAT(Parse(WithHeader(header, "x")), IsBadInput("damaged")) << header;
  }
  EXPECT_THAT(Parse("\x93NUMPY\2\0\xff\xff\xff\xff"s), IsBadInput("the limit is"));
}

TEST(Npy, RefusesDataOfAnotherSize) {
  EXPECT_THAT(Parse(WithHeader(Header("<f4", "(0, 3)"), "")), IsBadInput("no samples"));
  EXPECT_THAT(Parse(WithHeader(Header("|u1", "(2,)"), "abcde")), IsBadInput("3 bytes after"));
  // These sizes multiply to (2^64 - 1) squared, which wraps around to 1.
  const std::string wraps = "(65535, 42009217, 6700417, 65535, 42009217, 6700417)";
  EXPECT_THAT(Parse(WithHeader(Header("|u1", wraps), "x")), IsBadInput("truncated"));
}

TEST(Npy, EveryCutIsCalledTruncated) {
  for (const int version : {1, 2}) {
    const std::string file = WithHeader(Header("<i2", "(2, 2)"), "abcdefgh", version);
    ASSERT_TRUE(Parse(file));
    for (size_t size = 0; size < file.size(); ++size) {
      // A buffer of the exact size lets the sanitizer see a read past its end.
      const ByteView cut = AsBytes(file).first(size);
      EXPECT_THAT(ParseNpy(Bytes(cut.begin(), cut.end())), IsBadInput("truncated")) << size;
    }
  }
}

RC_GTEST_PROP(Npy, AMutatedFileIsRefusedInOneLineOrStaysInBounds, (bool fortran_order)) {
  const std::string sound =
      WithHeader(Header(">i2", "(2, 3, 2)", fortran_order), std::string(24, 'x'));
  const auto replacement =
      rc::gen::oneOf(rc::gen::elementOf("0123489,() 'ufb<\n"s), rc::gen::arbitrary<char>());
  const auto position =
      rc::gen::resize(rc::kNominalSize, rc::gen::inRange<size_t>(0, sound.size()));
  for (int round = 0; round < 30; ++round) {
    Bytes file(AsBytes(sound).begin(), AsBytes(sound).end());
    for (int edit = 0; edit <= round % 3; ++edit) {
      file[*position] = static_cast<std::byte>(*replacement);
    }
    const Result<NpyArray> array = ParseNpy(file);
    if (!array) {
      RC_ASSERT(array.error().code == ErrorCode::kBadInput);
      RC_ASSERT(!Contains(array.error().message, "\n"));
      continue;
    }
    RC_ASSERT(array->data.data() + array->data.size() == file.data() + file.size());
    const TensorSpec described{.type = array->type, .shape = array->shape};
    RC_ASSERT(array->Copy(0, array->elements()).size() == described.bytes());
  }
}

TEST(NpyFile, ErrorsStartWithThePath) {
  const std::string path = SourcePath("examples/digits/digits_int8.tflite");
  const Result<NpyFile> file = NpyFile::Open(path);
  ASSERT_FALSE(file);
  EXPECT_THAT(file.error().message, testing::StartsWith(path + ": is not a .npy file"));
}

}  // namespace
}  // namespace seatrial
