#include "http/gzip.h"

#include <algorithm>
#include <memory>

#define ZLIB_CONST
#include <zlib.h>

namespace seatrial {
namespace {

constexpr int kGzipWindow = 16 + MAX_WBITS;

using StreamEnder = std::unique_ptr<z_stream, int (*)(z_streamp)>;

z_stream StreamOver(std::string_view input) {
  return {.next_in = reinterpret_cast<const Bytef*>(input.data()),
          .avail_in = static_cast<uInt>(input.size())};
}

// Makes `output` that long, and points `stream` at the part that it has not filled.
void Grow(std::string& output, size_t size, z_stream& stream) {
  output.resize(size);
  stream.next_out = reinterpret_cast<Bytef*>(output.data()) + stream.total_out;
  stream.avail_out = static_cast<uInt>(size - stream.total_out);
}

}  // namespace

Result<std::string> Gzip(std::string_view bytes) {
  z_stream stream = StreamOver(bytes);
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, 8,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    return Fail(ErrorCode::kUnavailable, "zlib could not start");
  }
  const StreamEnder ender(&stream, deflateEnd);
  std::string output;
  Grow(output, deflateBound(&stream, bytes.size()), stream);
  if (deflate(&stream, Z_FINISH) != Z_STREAM_END) return Fail(ErrorCode::kFailed, "zlib failed");
  output.resize(stream.total_out);
  return output;
}

Result<std::string> Gunzip(std::string_view gzipped, size_t limit) {
  z_stream stream = StreamOver(gzipped);
  if (inflateInit2(&stream, kGzipWindow) != Z_OK)
    return Fail(ErrorCode::kUnavailable, "zlib could not start");
  const StreamEnder ender(&stream, inflateEnd);
  std::string output;
  int status = Z_OK;
  while (status == Z_OK && stream.total_out <= limit) {
    Grow(output, std::min(2 * stream.total_out + 4096, limit + 1), stream);
    status = inflate(&stream, Z_NO_FLUSH);
  }
  output.resize(stream.total_out);
  if (output.size() > limit || (status == Z_STREAM_END && stream.avail_in == 0)) return output;
  if (status == Z_MEM_ERROR) return Fail(ErrorCode::kUnavailable, "zlib ran out of memory");
  return BadInput("the body is not one whole gzip member");
}

}  // namespace seatrial
