#include "fleet/server/access.h"

#include <algorithm>
#include <array>

#include <sodium.h>

#include "base/text.h"
#include "http/server.h"
#include "rules/user_file.h"

namespace seatrial {
namespace {

std::string_view HeaderOf(const HttpRequest& request, const std::string& name) {
  const auto header = request.headers.find(name);
  return header == request.headers.end() ? std::string_view() : header->second;
}

// A bearer token or a Basic password; empty if there is neither.
std::string SecretIn(std::string_view authorization) {
  const std::string scheme = LowerCase(authorization.substr(0, authorization.find(' ')));
  const std::string_view value = Trim(authorization.substr(scheme.size()));
  if (scheme == "bearer") return std::string(value);
  std::string pair(value.size(), '\0');
  size_t size = 0;
  if (scheme != "basic" || value.empty() ||
      sodium_base642bin(reinterpret_cast<unsigned char*>(pair.data()), pair.size(), value.data(),
                        value.size(), nullptr, &size, nullptr,
                        sodium_base64_VARIANT_ORIGINAL) != 0) {
    return "";
  }
  pair.resize(size);
  const size_t colon = pair.find(':');
  return colon == std::string::npos ? "" : pair.substr(colon + 1);
}

// By their hashes, so that the time taken tells nothing, not even a length.
bool SameSecret(std::string_view a, std::string_view b) {
  const auto hash = [](std::string_view text) {
    std::array<unsigned char, crypto_verify_32_BYTES> result{};
    crypto_generichash(result.data(), result.size(),
                       reinterpret_cast<const unsigned char*>(text.data()), text.size(), nullptr,
                       0);
    return result;
  };
  return crypto_verify_32(hash(a).data(), hash(b).data()) == 0;
}

}  // namespace

Result<> CheckToken(std::string_view token) {
  constexpr size_t kShortest = 16;
  if (const Result<> harmless = RefuseSecretKey(token); !harmless)
    return Within(kTokenVariable, harmless.error());
  if (token.size() < kShortest)
    return BadInput("{} must have at least {} characters", kTokenVariable, kShortest);
  if (std::ranges::any_of(token, [](char c) { return c <= ' ' || c > '~'; }))
    return BadInput("{} must be ASCII, with no space or line break", kTokenVariable);
  return {};
}

std::optional<HttpResponse> RefuseStranger(const HttpRequest& request,
                                           const std::optional<std::string>& token) {
  if (token) {
    if (SameSecret(SecretIn(HeaderOf(request, "authorization")), *token)) return std::nullopt;
    HttpResponse refusal = TextResponse(401, "this needs the server's token");
    refusal.headers["www-authenticate"] = "Basic realm=\"seatrial\"";
    return refusal;
  }
  // A web page can point its own name at 127.0.0.1, but its requests still bear that name.
  const Result<Endpoint> host = ParseEndpoint(HeaderOf(request, "host"));
  const bool proxied =
      std::ranges::any_of(std::array{"forwarded", "x-forwarded-for", "x-real-ip", "via"},
                          [&](const char* name) { return request.headers.contains(name); });
  if (host && IsLoopback(*host) && !proxied) return std::nullopt;
  return TextResponse(
      403, Format("without {}, this is only for localhost, with no proxy", kTokenVariable));
}

Result<> RefuseSecretKey(std::string_view text) {
  if (!Contains(text, kSecretKeyFamily)) return {};
  return BadInput("this is a secret key, which a server must never hold");
}

}  // namespace seatrial
