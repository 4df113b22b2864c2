#include "fleet/store/clickhouse/host.h"

#include <algorithm>

#include "base/text.h"

namespace seatrial::clickhouse {
namespace {

constexpr size_t kLongestCause = 400;

// They overrule the user's profile. 18.16 and current releases both know each of them.
constexpr auto kSettings = std::to_array<std::pair<const char*, const char*>>({
    // Success means that the shards have the rows, and not that they are queued.
    {"insert_distributed_sync", "1"},
    // The whole answer or none. ClickHouse holds it back, on disk if it is long, until it is sure.
    {"wait_end_of_query", "1"},
    {"skip_unavailable_shards", "0"},
    {"fallback_to_stale_replicas_for_distributed_queries", "0"},
    {"read_overflow_mode", "throw"},
    {"group_by_overflow_mode", "throw"},
    {"sort_overflow_mode", "throw"},
    {"result_overflow_mode", "throw"},
    {"timeout_overflow_mode", "throw"},
    // 18.16 gives a shard 50 ms.
    {"connect_timeout_with_failover_ms", "2000"},
    // Spill to disk past 1 GB.
    {"max_bytes_before_external_group_by", "1000000000"},
    {"max_bytes_before_external_sort", "1000000000"},
    {"distributed_aggregation_memory_efficient", "1"},
});

bool IsPrintable(char c) { return c >= ' ' && c <= '~'; }

}  // namespace

std::string Quote(std::string_view text) {
  std::string literal = "'";
  for (const char c : text) {
    if (IsPrintable(c) && c != '\'' && c != '\\') {
      literal += c;
    } else {
      literal += Format("\\x{:02X}", static_cast<uint8_t>(c));
    }
  }
  return literal + "'";
}

Host::Host(const Address& address, std::string name, std::string password)
    : name_(std::move(name)),
      url_((address.tls ? "https://" : "http://") + name_),
      user_(address.user),
      password_(std::move(password)) {}

Result<> Host::Ping() const {
  return Select("1", EachRow<uint8_t>([](uint8_t) {}));
}

Result<> Host::Execute(const std::string& statement) const {
  return Send({.body = statement}, kWriteTimeout, nullptr);
}

Result<> Host::Insert(std::string_view target, const RowWriter& rows) const {
  return Send({.query = {{"query", Format("INSERT INTO {} FORMAT RowBinary", target)}},
               .body = rows.bytes()},
              kWriteTimeout, nullptr);
}

Result<> Host::Select(std::string_view query, const RowHandler& handler, Nanos timeout) const {
  return Send(
      {.body = Format("SELECT {} AS row_mark, {} FORMAT RowBinary", RowStream::kRowMark, query)},
      timeout, handler);
}

Result<> Host::Send(HttpRequest request, Nanos timeout, const RowHandler& handler) const {
  request.method = "POST";
  request.query.insert(kSettings.begin(), kSettings.end());
  request.headers = {{"content-type", "application/octet-stream"}, {"x-clickhouse-user", user_}};
  if (!password_.empty()) request.headers["x-clickhouse-key"] = password_;

  SEATRIAL_ASSIGN(const auto http, HttpClient::For(url_, timeout));
  RowStream rows(handler ? handler : [](RowReader&) { return false; });
  bool only_rows = true;
  const auto response =
      http->Send(request, [&](std::string_view piece) { return only_rows = rows.Feed(piece); });
  if (!only_rows) return Failed(ErrorCode::kFailed, "unexpected answer: " + rows.pending());
  if (!response) return Failed(ErrorCode::kUnavailable, response.error().message);
  if (response->status != 200)
    return Failed(ErrorCode::kFailed, Format("status {}: {}", response->status, response->body));
  if (!rows.pending().empty()) return Failed(ErrorCode::kFailed, "the answer ends within a row");
  return {};
}

Failure Host::Failed(ErrorCode code, std::string cause) const {
  // A proxy's error page may repeat the request.
  for (size_t at = 0; !password_.empty() && (at = cause.find(password_, at)) != std::string::npos;
       at += 3) {
    cause.replace(at, password_.size(), "***");
  }
  cause.resize(std::min(cause.size(), kLongestCause));
  std::ranges::replace_if(cause, [](char c) { return !IsPrintable(c); }, ' ');
  return Fail(code, "ClickHouse at {}: {}", name_, Trim(cause));
}

}  // namespace seatrial::clickhouse
