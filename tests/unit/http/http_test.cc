#include <arpa/inet.h>
#include <sys/socket.h>

#include <future>
#include <latch>
#include <thread>

#include "base/text.h"
#include "base/unique_fd.h"
#include "http/client.h"
#include "http/gzip.h"
#include "http/server.h"
#include "support/testing.h"

namespace seatrial {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr Nanos kPatience = 120 * kSecond;

TEST(Address, ParsesEndpoints) {
  for (const char* text : {"example.test", "127.0.0.1:0", "[::1]", "[2001:db8::1]:65535"})
    EXPECT_EQ(ToText(Unwrap(ParseEndpoint(text))), text);
  for (const char* text : {"", ":80", "a:", "a:65536", "a:-1", "::1", "[a]", "[::1", "a b", "a/b"})
    EXPECT_FALSE(ParseEndpoint(text)) << text;
}

TEST(Address, KnowsLoopbackByItsSpelling) {
  for (const char* text : {"LocalHost:1", "127.0.0.1", "127.9.9.9", "[::1]", "[::ffff:127.0.0.1]"})
    EXPECT_TRUE(IsLoopback(Unwrap(ParseEndpoint(text)))) << text;
  for (const char* text : {"0.0.0.0", "[::]", "192.0.2.127", "127.0.0.1.test", "localhost.test"})
    EXPECT_FALSE(IsLoopback(Unwrap(ParseEndpoint(text)))) << text;
}

TEST(Address, ParsesUrlsAndNeverRepeatsOne) {
  const Url url = Unwrap(ParseUrl("HTTPS://Example.test:8443/a/b/"));
  EXPECT_TRUE(url.secure);
  EXPECT_EQ(ToText(url.endpoint) + url.prefix, "example.test:8443/a/b");
  for (const char* text : {"hush", "ftp://hush", "http://me:hush@a", "http://a/?hush", "http://",
                           "http://a:hush", "http://a/hush\r\n"}) {
    const Result<Url> refused = ParseUrl(text);
    ASSERT_FALSE(refused) << text;
    EXPECT_THAT(refused.error().message, Not(HasSubstr("hush")));
  }
}

RC_GTEST_PROP(Gzip, RoundTrips, (const std::string& bytes)) {
  RC_ASSERT(Unwrap(Gunzip(Unwrap(Gzip(bytes)), bytes.size())) == bytes);
}

TEST(Gzip, StopsOneBytePastTheLimit) {
  const std::string bomb = Unwrap(Gzip(std::string(1 << 20, ' ')));
  EXPECT_EQ(Unwrap(Gunzip(bomb, 50'000)).size(), 50'001);
  EXPECT_EQ(Unwrap(Gunzip(bomb, 1 << 20)).size(), 1 << 20);
}

TEST(Gzip, RefusesAnythingButOneWholeMember) {
  std::string whole = Unwrap(Gzip("some text"));
  for (size_t size = 0; size < whole.size(); ++size)
    EXPECT_THAT(Gunzip(whole.substr(0, size), 100), IsBadInput("gzip"));
  EXPECT_THAT(Gunzip(whole + whole, 100), IsBadInput("gzip"));
  whole[whole.size() - 6] ^= 1;
  EXPECT_THAT(Gunzip(whole, 100), IsBadInput("gzip"));
}

HttpResponse Echo(const HttpRequest& request) { return {200, {}, "<" + request.body + ">"}; }

class Http : public testing::Test {
 protected:
  void Start(HttpHandler handler = Echo) {
    server_ = Unwrap(HttpServer::Start({"localhost", 0}, limits_, std::move(handler)));
    url_ = server_->url();
  }
  Endpoint endpoint() const { return Unwrap(ParseUrl(url_)).endpoint; }
  std::unique_ptr<HttpClient> Client(const std::string& prefix = "") const {
    return Unwrap(HttpClient::For(url_ + prefix, kPatience));
  }

  // Empty if the server refuses the connection.
  UniqueFd Open(std::string_view bytes = "") const {
    UniqueFd socket(::socket(AF_INET, SOCK_STREAM, 0));
    const sockaddr_in address = {
        AF_INET, htons(static_cast<uint16_t>(*endpoint().port)), {htonl(INADDR_LOOPBACK)}};
    if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
      return {};
    Unwrap(WriteAll(socket.get(), bytes));
    return socket;
  }
  // All that the server sends before it closes.
  static std::string Drain(const UniqueFd& socket) {
    std::string all;
    std::array<char, 4096> piece{};
    for (ssize_t size = 0; (size = ::read(socket.get(), piece.data(), piece.size())) > 0;)
      all.append(piece.data(), size);
    return all;
  }
  std::string Ask(std::string_view bytes) const { return Drain(Open(bytes)); }

  HttpLimits limits_ = {.head_bytes = 1000,
                        .body_bytes = 100,
                        .idle_time = kPatience,
                        .head_time = kPatience,
                        .transfer_time = kPatience};
  std::unique_ptr<HttpServer> server_;
  std::string url_;
};

TEST_F(Http, CarriesARequestUnchanged) {
  std::promise<HttpRequest> seen;
  Start([&](const HttpRequest& request) {
    seen.set_value(request);
    return HttpResponse{418, {{"x-answer", "a b"}, {"content-encoding", "gzip"}}, "raw"};
  });
  const HttpRequest sent = {
      .method = "PUT",
      .path = "/a b/%41?#+",
      .query = {{"q", "1+1=2 & %41\n"}, {"x y", ""}},
      .headers = {{"x-token", "%41"}, {"content-encoding", "gzip"}, {"range", "bytes=0-0"}},
      .body = std::string("\0\r\n\xff", 4)};
  const HttpResponse response = Unwrap(Client("/prefix/")->Send(sent));
  EXPECT_EQ(response.status, 418);
  EXPECT_EQ(response.headers.at("x-answer"), "a b");
  EXPECT_EQ(response.body, "raw");
  const HttpRequest got = seen.get_future().get();
  EXPECT_EQ(got.method, "PUT");
  EXPECT_EQ(got.path, "/prefix" + sent.path);
  EXPECT_EQ(got.query, sent.query);
  EXPECT_THAT(got.headers, testing::IsSupersetOf(sent.headers));
  EXPECT_EQ(got.body, sent.body);
  EXPECT_EQ(got.peer, "127.0.0.1");
}

TEST_F(Http, JoinsHeadersInTheOrderSent) {
  Start([](const HttpRequest& request) { return HttpResponse{200, {}, request.headers.at("a")}; });
  EXPECT_THAT(Ask("GET / HTTP/1.0\r\nA: 1, 2\r\nB: x\r\na:3\r\nA: 4 \r\n\r\n"),
              EndsWith("\r\n1, 2, 3, 4"));
}

TEST_F(Http, RefusesALineBreakInAHeader) {
  Start();
  EXPECT_THAT(Client()->Send({.headers = {{"a", "b\r\nc: d"}}}), IsBadInput("header"));
}

TEST_F(Http, AnswersPipelinedAndChunkedRequests) {
  Start();
  const std::string answers =
      Ask("POST / HTTP/1.1\r\nContent-Length: 3\r\n\r\none"
          "HEAD / HTTP/1.1\r\n\r\n"
          "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\nExpect: 100-continue\r\n"
          "Connection: close\r\n\r\n1\r\nt\r\n2\r\nwo\r\n0\r\n\r\n");
  EXPECT_THAT(answers, HasSubstr("<one>HTTP/1.1 200"));
  EXPECT_THAT(answers, HasSubstr("\r\n\r\nHTTP/1.1 100 Continue"));
  EXPECT_THAT(answers, EndsWith("<two>"));
}

TEST_F(Http, RefusesTooMuchBeforeItComes) {
  Start();
  EXPECT_EQ(Unwrap(Client()->Send({.method = "POST", .body = std::string(100, 'x')})).status, 200);
  EXPECT_EQ(Unwrap(Client()->Send({.method = "POST", .body = std::string(1 << 20, 'x')})).status,
            413);
  EXPECT_THAT(Ask("POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 101\r\n\r\n"),
              StartsWith("HTTP/1.1 413"));
  EXPECT_THAT(
      Ask("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nffff\r\n" + std::string(101, 'x')),
      StartsWith("HTTP/1.1 413"));
  EXPECT_THAT(Ask("GET / HTTP/1.1\r\nA: " + std::string(1000, 'x')), StartsWith("HTTP/1.1 431"));
}

TEST_F(Http, ReadsNothingAfterAMalformedRequest) {
  Start();
  for (const std::string start :
       {"nonsense\r\n", "GET / HTTP/1.1\r\nno colon\r\n",
        "POST / HTTP/1.1\r\nContent-Length: x\r\n\r\n",
        "POST / HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n",
        "POST / HTTP/1.1\r\nTransfer-Encoding: gzip\r\n\r\n",
        "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n"}) {
    const std::string answer = Ask(start + "GET / HTTP/1.1\r\n\r\n");
    EXPECT_THAT(answer, StartsWith("HTTP/1.1 400")) << start;
    EXPECT_THAT(answer, EndsWith("\r\n\r\nthe request is malformed\n")) << start;
  }
}

TEST_F(Http, GivesTheHeadADeadlineOfItsOwn) {
  limits_.head_time = 50 * kMillisecond;
  limits_.transfer_time = 3600 * kSecond;
  limits_.connections = 1;
  Start();
  const UniqueFd stalled = Open("G");
  const UniqueFd slow_body = Open("POST / HTTP/1.1\r\nContent-Length: 1\r\n\r\n");
  Drain(stalled);
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  Unwrap(WriteAll(slow_body.get(), "x"));
  EXPECT_THAT(Drain(slow_body), EndsWith("<x>"));
  EXPECT_THAT(Ask("GET / HTTP/1.1\r\nA: "), StartsWith("HTTP/1.1 408"));
}

TEST_F(Http, GivesAWholeBodyOneDeadline) {
  limits_.transfer_time = 100 * kMillisecond;
  Start();
  const UniqueFd socket = Open("POST / HTTP/1.1\r\nContent-Length: 50\r\n\r\n");
  for (int i = 0; i < 50; ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    char first = 0;
    if (::recv(socket.get(), &first, 1, MSG_PEEK | MSG_DONTWAIT) > 0) break;
    ::send(socket.get(), "x", 1, MSG_NOSIGNAL);
  }
  EXPECT_THAT(Drain(socket), StartsWith("HTTP/1.1 408"));
}

TEST_F(Http, ClosesAnIdleConnection) {
  limits_.idle_time = 10 * kMillisecond;
  Start();
  EXPECT_EQ(Ask(""), "");
}

TEST_F(Http, KeepsNoConnectionAliveWhileAllThreadsAreTaken) {
  limits_.connections = 1;
  Start();
  const UniqueFd first = Open("GET / HTTP/1.1\r\n\r\n");
  const UniqueFd second = Open("GET / HTTP/1.1\r\n\r\n");
  EXPECT_THAT(Drain(first), HasSubstr("Connection: close"));
  EXPECT_THAT(Drain(second), EndsWith("<>"));
}

TEST_F(Http, ServesManyAtOnce) {
  constexpr int kClients = 64;
  std::latch all_inside(kClients);
  Start([&](const HttpRequest& request) {
    all_inside.arrive_and_wait();
    return Echo(request);
  });
  std::vector<UniqueFd> sockets;
  for (int i = 0; i < kClients; ++i) sockets.push_back(Open("GET / HTTP/1.0\r\n\r\n"));
  for (const UniqueFd& socket : sockets) EXPECT_THAT(Drain(socket), EndsWith("<>"));
}

TEST_F(Http, HidesWhatAHandlerThrows) {
  Start([](const HttpRequest&) -> HttpResponse { throw std::runtime_error("hush"); });
  const HttpResponse response = Unwrap(Client()->Send({}));
  EXPECT_EQ(response.status, 500);
  EXPECT_EQ(response.body, "the server failed\n");
}

TEST_F(Http, DoesNotShareItsPort) {
  Start();
  EXPECT_THAT(HttpServer::Start(endpoint(), limits_, Echo),
              FailsWith(ErrorCode::kUnavailable, "in use"));
}

TEST_F(Http, AnswersWhatIsInFlightBeforeItStops) {
  std::latch inside(1);
  UniqueFd idle;
  Start([&](const HttpRequest& request) {
    inside.count_down();
    Drain(idle);  // Which the server closes once it is stopping.
    return Echo(request);
  });
  idle = Open();
  const UniqueFd busy = Open("GET / HTTP/1.1\r\n\r\n");
  inside.wait();
  server_.reset();
  EXPECT_THAT(Drain(busy), testing::AllOf(HasSubstr("Connection: close"), EndsWith("<>")));
}

TEST_F(Http, StreamsOnlyASuccessAndKeepsOnlySoMuch) {
  constexpr size_t kLarge = 17 << 20;
  Start([](const HttpRequest& request) {
    if (request.path == "/moved") return HttpResponse{302, {{"location", "/"}}, "moved"};
    return HttpResponse{200, {}, std::string(kLarge, 'x')};
  });
  const std::unique_ptr<HttpClient> client = Client();
  size_t streamed = 0;
  const auto count = [&](std::string_view piece) {
    streamed += piece.size();
    return true;
  };
  EXPECT_THAT(client->Send({}), FailsWith(ErrorCode::kUnavailable, "16 MiB"));
  EXPECT_THAT(client->Send({}, [](std::string_view) { return false; }),
              FailsWith(ErrorCode::kCancelled, ""));
  EXPECT_EQ(Unwrap(client->Send({.path = "/moved"}, count)).body, "moved");
  EXPECT_EQ(Unwrap(client->Send({}, count)).body, "");
  EXPECT_EQ(streamed, kLarge);
}

TEST_F(Http, ClientGivesUpOnASilentServer) {
  std::latch gave_up(1);
  Start([&](const HttpRequest& request) {
    gave_up.wait();
    return Echo(request);
  });
  EXPECT_THAT(Unwrap(HttpClient::For(url_, 50 * kMillisecond))->Send({}),
              FailsWith(ErrorCode::kUnavailable, "no answer from 127.0.0.1"));
  gave_up.count_down();
  server_.reset();
}

TEST_F(Http, ClientNeverFallsBackFromHttps) {
  limits_.head_time = 50 * kMillisecond;
  Start();
  EXPECT_THAT(Unwrap(HttpClient::For("https://" + ToText(endpoint()), kPatience))->Send({}),
              FailsWith(ErrorCode::kUnavailable, "SSL"));
}

}  // namespace
}  // namespace seatrial
