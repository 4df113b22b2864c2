// post_batches PORT COUNT CONNECTIONS
//
// Posts distinct simulated batches to a fleet server on loopback, and prints how many it
// acknowledged and in how many seconds. The requests are made beforehand and one thread sends them,
// so that the server has nearly all of the machine.

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstdio>
#include <random>

#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "fleet/simulate/simulation.h"
#include "http/gzip.h"

namespace seatrial {
namespace {

constexpr Nanos kMostTime = 60 * kSecond;
constexpr int kMostBatches = 1'000'000;
constexpr int kMostConnections = 500;

// Each is from a new install, which makes a store insert where it would usually update.
Result<std::vector<std::string>> MakeRequests(size_t count) {
  std::vector<std::string> requests;
  const auto add = [&](Batch batch) -> Result<> {
    batch.id = RandomId();
    batch.install = RandomId();
    batch.opened = WallSeconds();
    SEATRIAL_ASSIGN(const std::string body, Gzip(EncodeBatch(batch)));
    requests.push_back(
        Format("POST /v1/batches HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Encoding: gzip\r\n"
               "Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{}",
               body.size(), body));
    return {};
  };
  // An install sends about seven in the simulated fortnight.
  for (uint64_t seed = 1; requests.size() < count; ++seed) {
    SEATRIAL_TRY(Simulate({.seed = seed, .installs = static_cast<int64_t>(count / 7 + 1)}, add));
  }
  std::ranges::shuffle(requests, std::mt19937(1));
  requests.resize(count);
  return requests;
}

struct Client {
  UniqueFd socket;
  std::string response;
};

Result<UniqueFd> Connect(uint16_t port) {
  UniqueFd socket(::socket(AF_INET, SOCK_STREAM, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port)};
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  if (::connect(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0)
    return FailWithErrno(ErrorCode::kUnavailable, "cannot connect");
  return socket;
}

// Whether the response is whole. Anything but an acknowledgement is an error.
Result<bool> Receive(Client& client, uint16_t port) {
  std::array<char, 1024> buffer;
  const ssize_t size = ::recv(client.socket.get(), buffer.data(), buffer.size(), 0);
  if (size <= 0) return Fail(ErrorCode::kFailed, "the server closed a connection");
  client.response.append(buffer.data(), size);
  if (!Contains(client.response, "\r\n\r\n")) return false;
  if (!client.response.starts_with("HTTP/1.1 204"))
    return Fail(ErrorCode::kFailed, "the server answered {}", Split(client.response, '\r')[0]);
  if (Contains(client.response, "Connection: close")) {
    SEATRIAL_ASSIGN(client.socket, Connect(port));
  }
  client.response.clear();
  return true;
}

Result<> Post(uint16_t port, size_t count, size_t connections) {
  SEATRIAL_ASSIGN(const std::vector<std::string> requests, MakeRequests(count));
  std::vector<Client> clients(std::min(connections, count));
  std::vector<pollfd> sockets;
  for (Client& client : clients) {
    SEATRIAL_ASSIGN(client.socket, Connect(port));
    sockets.push_back({.fd = client.socket.get(), .events = POLLIN});
  }
  const Nanos start = Now();
  size_t sent = 0;
  size_t acknowledged = 0;
  for (const Client& client : clients)
    SEATRIAL_TRY(WriteAll(client.socket.get(), requests[sent++]));
  while (acknowledged < sent) {
    if (::poll(sockets.data(), sockets.size(), kMostTime / kMillisecond) <= 0)
      return Fail(ErrorCode::kTimedOut, "the server does not answer");
    for (size_t i = 0; i < clients.size(); ++i) {
      if (sockets[i].revents == 0) continue;
      SEATRIAL_ASSIGN(const bool whole, Receive(clients[i], port));
      if (!whole) continue;
      ++acknowledged;
      if (sent < count && Now() - start < kMostTime) {
        sockets[i].fd = clients[i].socket.get();
        SEATRIAL_TRY(WriteAll(sockets[i].fd, requests[sent++]));
      } else {
        sockets[i].fd = -1;
      }
    }
  }
  std::printf("%zu %.6f\n", acknowledged, static_cast<double>(Now() - start) / kSecond);
  return {};
}

Result<> Run(const std::vector<std::string_view>& arguments) {
  if (arguments.size() != 3) return BadInput("usage: post_batches PORT COUNT CONNECTIONS");
  const uint16_t port = ParseInteger<uint16_t>(arguments[0]).value_or(0);
  const int count = ParseInteger<int>(arguments[1]).value_or(0);
  const int connections = ParseInteger<int>(arguments[2]).value_or(0);
  if (count < 1 || count > kMostBatches || connections < 1 || connections > kMostConnections) {
    return BadInput("it posts 1 to {} batches on 1 to {} connections", kMostBatches,
                    kMostConnections);
  }
  return Post(port, count, connections);
}

}  // namespace
}  // namespace seatrial

int main(int argc, char** argv) {
  const seatrial::Result<> result = seatrial::Run({argv + 1, argv + argc});
  if (!result) std::fprintf(stderr, "post_batches: %s\n", result.error().message.c_str());
  return result ? 0 : 1;
}
