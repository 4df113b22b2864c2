#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "http/client.h"

namespace seatrial {

// What an app does with a fleet server. For one thread at a time.
class FleetClient {
 public:
  static Result<FleetClient> For(std::string_view url);

  // The signed policy; nothing if none is published.
  Result<std::optional<std::string>> FetchPolicy();
  // Sends it gzipped. Success means that it is stored. Bad input means that the server will never
  // take it, and any other error that it should be sent again later.
  Result<> Upload(std::string_view batch);
  // How long the answer to the last Upload asked to wait; 0 if it gave no number of seconds.
  Nanos retry_after() const { return retry_after_; }

 private:
  explicit FleetClient(std::unique_ptr<HttpClient> http) : http_(std::move(http)) {}

  std::unique_ptr<HttpClient> http_;
  Nanos retry_after_ = 0;
};

}  // namespace seatrial
