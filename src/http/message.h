#pragma once

#include <map>
#include <string>

namespace seatrial {

// By name, in lower case.
using HttpHeaders = std::map<std::string, std::string>;

struct HttpRequest {
  std::string method = "GET";
  std::string path = "/";                    // Decoded.
  std::map<std::string, std::string> query;  // Decoded.
  HttpHeaders headers;
  std::string body;  // As it travels: no content encoding is applied or undone.
  std::string peer;  // On a server, the client's address.
};

struct HttpResponse {
  int status = 200;
  HttpHeaders headers;
  std::string body;
};

}  // namespace seatrial
