#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "http/message.h"

namespace seatrial {

inline constexpr const char* kTokenVariable = "SEATRIAL_FLEET_TOKEN";

// Bad input for a token that is short or that a header cannot carry. The error never repeats it.
Result<> CheckToken(std::string_view token);

// Nothing if `request` may use a protected route. With a token, it must carry that. Without one,
// it must have been addressed to this machine, and have come through no proxy.
std::optional<HttpResponse> RefuseStranger(const HttpRequest& request,
                                           const std::optional<std::string>& token);

// Bad input if `text` holds a signing key, which must never reach a server.
Result<> RefuseSecretKey(std::string_view text);

}  // namespace seatrial
