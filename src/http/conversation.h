#pragma once

#include <functional>

#include "http/connection.h"
#include "http/server.h"

namespace seatrial {

// Answers requests until the connection is of no more use. `may_keep_alive` is asked before each
// response, and a readable `stop_fd` ends the wait for the next request.
void Converse(Connection& connection, const HttpLimits& limits, const HttpHandler& handler,
              const std::function<bool()>& may_keep_alive, int stop_fd);

}  // namespace seatrial
