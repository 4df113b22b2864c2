#include "fleet/client.h"

#include "base/text.h"
#include "http/gzip.h"
#include "render/terminal.h"

namespace seatrial {
namespace {

constexpr Nanos kTimeout = 30 * kSecond;

Failure Refusal(ErrorCode code, const HttpResponse& response) {
  constexpr size_t kLongestReason = 200;
  const std::string_view start = std::string_view(response.body).substr(0, kLongestReason);
  return Fail(code, "the fleet server answered {}: {}", response.status,
              Printable(Trim(Split(start, '\n')[0])));
}

}  // namespace

Result<FleetClient> FleetClient::For(std::string_view url) {
  SEATRIAL_ASSIGN(std::unique_ptr<HttpClient> http, HttpClient::For(url, kTimeout));
  return FleetClient(std::move(http));
}

Result<std::optional<std::string>> FleetClient::FetchPolicy() {
  SEATRIAL_ASSIGN(HttpResponse response, http_->Send({.path = "/v1/policy"}));
  if (response.status == 200) return std::move(response.body);
  if (response.status == 404) return std::nullopt;
  return Refusal(ErrorCode::kUnavailable, response);
}

Result<> FleetClient::Upload(std::string_view batch) {
  retry_after_ = 0;
  HttpRequest request = {
      .method = "POST",
      .path = "/v1/batches",
      .headers = {{"content-encoding", "gzip"}, {"content-type", "application/json"}}};
  SEATRIAL_ASSIGN(request.body, Gzip(batch));
  SEATRIAL_ASSIGN(const HttpResponse response, http_->Send(request));
  if (const auto wait = response.headers.find("retry-after"); wait != response.headers.end())
    retry_after_ = ParseInteger<uint32_t>(wait->second).value_or(0) * kSecond;
  // A captive portal's 200 and a proxy's 404 say nothing of the batch.
  const int status = response.status;
  if (status == 204) return {};
  const bool never = status == 400 || status == 413 || status == 415 || status == 422;
  return Refusal(never ? ErrorCode::kBadInput : ErrorCode::kUnavailable, response);
}

}  // namespace seatrial
