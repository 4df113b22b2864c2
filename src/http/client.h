#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "base/clock.h"
#include "base/error.h"
#include "http/message.h"

namespace seatrial {

// One kept-alive connection to one server, for one thread at a time. It follows no redirect and
// uses no proxy.
class HttpClient {
 public:
  // "http[s]://HOST[:PORT][/PREFIX]". `timeout` bounds connecting, and each wait for bytes.
  static Result<std::unique_ptr<HttpClient>> For(std::string_view url, Nanos timeout);
  virtual ~HttpClient() = default;

  // Any status is a result; kUnavailable means that no whole answer came. With `on_data`, the body
  // of a 200 goes there piece by piece, and false ends the call. Any other body is kept, up to
  // 16 MiB.
  virtual Result<HttpResponse> Send(
      const HttpRequest& request,
      const std::function<bool(std::string_view)>& on_data = nullptr) = 0;
};

}  // namespace seatrial
