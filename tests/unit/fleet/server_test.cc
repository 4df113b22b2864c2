// The service with a clock that the test moves, and a store that fails on request.

#include "http/server.h"

#include <future>
#include <latch>
#include <thread>

#include "base/hash.h"
#include "base/text.h"
#include "fleet/client.h"
#include "fleet/server/discard_store.h"
#include "fleet/server/service.h"
#include "rules/keys.h"
#include "support/testing.h"

namespace seatrial {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr int64_t kMidnight = 20'000 * kSecondsInDay;
constexpr Nanos kHour = 3600 * kSecond;

class FaultyStore final : public DiscardStore {
 public:
  Result<> Append(std::span<const Record> records) override {
    if (on_append) on_append();
    groups.push_back(records.size());
    return Call();
  }
  Result<std::unordered_map<KeyId, FleetKey>> Keys() override {
    if (on_keys) on_keys();
    return Call().map([this] { return keys; });
  }
  Result<> ScanInstalls(int64_t, const std::function<void(std::span<const Stint>)>&) override {
    if (on_scan) on_scan();
    return Call();
  }
  Result<std::vector<Reach>> PolicyReach(int64_t) override {
    return Call().map([] { return std::vector<Reach>(); });
  }
  Result<> Publish(const PublishedPolicy& published) override {
    return Call().map([&] { policy = rival.value_or(published); });
  }
  Result<std::optional<PublishedPolicy>> LatestPolicy() override {
    return Call().map([this] { return policy; });
  }
  Result<> ExpireBefore(int64_t day) override {
    expiries.push_back(day);
    return Call();
  }
  Result<> Ping() override {
    if (on_ping) on_ping();
    return Call();
  }

  bool down = false;
  std::atomic<int> calls = 0;
  std::function<void()> on_append, on_keys, on_scan, on_ping;
  std::vector<size_t> groups;
  std::vector<int64_t> expiries;
  std::unordered_map<KeyId, FleetKey> keys;
  std::optional<PublishedPolicy> policy;
  std::optional<PublishedPolicy> rival;  // Another server's, which wins the race to publish.

 private:
  Result<> Call() {
    ++calls;
    if (down) return Fail(ErrorCode::kUnavailable, "shard db7.internal is down");
    return {};
  }
};

// It has one key for each letter of `names`.
std::string BatchWith(std::string_view names, int64_t opened = kMidnight) {
  Batch batch = {RandomId(), RandomId(), opened};
  for (const char name : names) batch.rows.push_back({"ab", {name}, "", "cpu"});
  return EncodeBatch(batch);
}

// It has four readings for each row.
std::string WideBatch(int rows) {
  Histogram one;
  one.Add(1);
  Batch batch = {RandomId(), RandomId(), kMidnight};
  for (int i = 0; i < rows; ++i) {
    batch.rows.push_back(
        {"ab", std::to_string(i), "", "cpu", {}, {{"a", one}, {"b", one}, {"c", one}}});
  }
  return EncodeBatch(batch);
}

std::string Signed(int64_t version, int64_t expires = kMidnight) {
  static const SecretKey key = Unwrap(SecretKey::Generate());
  const std::string bytes = BytesToSign({version, expires}, {&key.public_key(), 1});
  const Signature512 signature = key.Sign(bytes);
  return CloseEnvelope(bytes, {&signature, 1});
}

class FleetServer : public testing::Test {
 protected:
  void Start() {
    service_.emplace(
        store_, options_,
        Surroundings{[this](std::string_view line) { log_.emplace_back(line); },
                     [this] { return now_; }, [this] { return kMidnight + now_ / kSecond; }});
    Unwrap(service_->Prepare());
  }
  HttpResponse Post(const std::string& body, const std::string& peer = "192.0.2.1") {
    return service_->Handle({.method = "POST", .path = "/v1/batches", .body = body, .peer = peer});
  }
  int Send(std::string_view names, const std::string& peer = "192.0.2.1") {
    return Post(BatchWith(names), peer).status;
  }
  HttpResponse Ask(const std::string& path, const std::string& method = "GET",
                   const std::string& body = "") {
    return service_->Handle({method, path, {}, {{"host", "localhost"}}, body});
  }
  int Put(const std::string& policy) { return Ask("/v1/policy", "PUT", policy).status; }

  FaultyStore store_;
  ServiceOptions options_;
  QuotaLimits& limits_ = options_.intake.quotas;
  Nanos now_ = 0;
  std::vector<std::string> log_;
  std::optional<FleetService> service_;
};

TEST(Sources, AreAddressesNetworksOrTheProxysWord) {
  const auto of = [](const std::string& peer, const std::string& header = "") {
    return SourceOf({.headers = {{"from", header}}, .peer = peer}, "from");
  };
  EXPECT_NE(of("192.0.2.1"), of("192.0.2.2"));
  EXPECT_EQ(of("192.0.2.1"), of("::ffff:192.0.2.1"));
  EXPECT_NE(of("::ffff:192.0.2.1"), of("::ffff:192.0.2.2"));
  EXPECT_EQ(of("2001:db8::1"), of("2001:db8:0:0:ffff::2"));
  EXPECT_NE(of("2001:db8::1"), of("2001:db8:0:1::1"));
  EXPECT_EQ(of("::1", "forged, 192.0.2.1"), of("192.0.2.1"));
  EXPECT_EQ(of("::1", "192.0.2.1:5555"), of("192.0.2.1"));
  EXPECT_EQ(of("::1", "[2001:db8::7]:5555"), of("2001:db8::1"));
  EXPECT_EQ(of("::1", "a, attested"), of("192.0.2.1", "attested"));
  EXPECT_NE(of("::1", "attested"), of("::1", "Attested"));
  EXPECT_EQ(SourceOf({.headers = {{"from", "a"}}, .peer = "::1"}, ""), of("::1"));
}

TEST(Sources, HaveOtherPlacesInEachProcess) {
  const auto places = [](const Quotas& quotas) {
    return std::array{quotas.PlaceOf("a"), quotas.PlaceOf("b"), quotas.PlaceOf("c")};
  };
  EXPECT_NE(places(Quotas({})), places(Quotas({})));
}

TEST_F(FleetServer, LimitsASourcesRateBeforeItParses) {
  limits_.source_rate = 2;
  Start();
  for (int i = 0; i < 120; ++i) ASSERT_EQ(Post("junk").status, 400);
  const HttpResponse refusal = Post("junk");
  EXPECT_EQ(refusal.status, 429);
  EXPECT_EQ(refusal.headers.at("retry-after"), "1");
  EXPECT_EQ(Send("a", "192.0.2.2"), 204);
  now_ += kSecond;
  EXPECT_THAT((std::array{Send("a"), Send("a"), Send("a")}), ElementsAre(204, 204, 429));
}

TEST_F(FleetServer, ARefusalUsesUpNeitherRate) {
  limits_.source_rate = 1;
  limits_.rate = 61;
  Start();
  int accepted = 0;
  for (int i = 0; i < 100; ++i) accepted += Send("a") == 204 ? 1 : 0;
  EXPECT_EQ(accepted, 60);
  EXPECT_EQ(Send("a", "192.0.2.2"), 204);
  for (int i = 0; i < 100; ++i) ASSERT_EQ(Send("a", "192.0.2.2"), 429);
  now_ += kSecond / 10;
  EXPECT_EQ(Send("a", "192.0.2.2"), 204);
}

TEST_F(FleetServer, LimitsASourcesNewKeys) {
  limits_.source_keys = 4;
  Start();
  EXPECT_EQ(Send("abc"), 204);
  const HttpResponse refusal = Post(BatchWith("ade"));
  EXPECT_EQ(refusal.status, 429);
  EXPECT_EQ(refusal.headers.at("retry-after"), "900");
  EXPECT_EQ(Send("abcf"), 204);
  EXPECT_EQ(Send("g"), 429);
  EXPECT_EQ(Send("g", "192.0.2.2"), 204);
  EXPECT_EQ(Send("g"), 204);
  now_ += kHour / 2;
  EXPECT_EQ(Send("de"), 204);
}

TEST_F(FleetServer, TakesKnownKeysWhenItIsFull) {
  limits_.max_keys = 3;
  store_.keys = {{1, {}}};
  Start();
  EXPECT_EQ(Send("abc"), 429);
  EXPECT_EQ(Send("de"), 204);
  EXPECT_EQ(Send("a"), 429);
  EXPECT_EQ(Send("ed"), 204);
  service_->Upkeep();  // The store has forgotten d and e.
  EXPECT_EQ(Send("ab"), 204);
}

TEST_F(FleetServer, AFailedAppendUsesUpItsKeysOnce) {
  limits_.source_keys = 2;
  limits_.max_keys = 3;
  Start();
  store_.down = true;
  EXPECT_EQ(Send("ab"), 503);
  EXPECT_THAT(Post(BatchWith("c")).body, HasSubstr("too many new keys"));
  EXPECT_THAT(Post(BatchWith("cd"), "192.0.2.2").body, HasSubstr("limit of keys"));
  store_.down = false;
  EXPECT_EQ(Send("ab"), 204);
}

TEST_F(FleetServer, ForgetsAFailedAppendsKeysIfTheStoreLacksThem) {
  limits_.max_keys = 2;
  Start();
  store_.down = true;
  EXPECT_EQ(Send("ab"), 503);
  store_.down = false;
  service_->Upkeep();
  EXPECT_EQ(Send("cd"), 204);
}

TEST_F(FleetServer, LendsAnUntouchedSourceMoreKeysThanItsQuota) {
  limits_.source_keys = 2;
  Start();
  EXPECT_EQ(Send("abcd"), 204);
  now_ += kHour;
  EXPECT_EQ(Send("e"), 429);
  now_ += kHour / 2;
  EXPECT_EQ(Post(BatchWith("efg")).headers.at("retry-after"), "1800");
  now_ += kHour / 2;
  EXPECT_EQ(Send("efg"), 204);
}

TEST_F(FleetServer, ChargesASourceForALargeBatchsReadings) {
  limits_.source_rate = 1;
  Start();
  for (const auto& [rows, expected] : {std::pair{4, 60}, {5, 30}, {40, 6}, {256, 1}}) {
    int accepted = 0;
    while (accepted < 100 && Post(WideBatch(rows)).status == 204) ++accepted;
    EXPECT_EQ(accepted, expected) << rows;
    now_ += kHour;
  }
}

TEST_F(FleetServer, KeepsRoomForOrdinaryBatchesAndRefundsWhatItDoesNotQueue) {
  limits_.source_keys = 1024;
  Start();
  const std::string wide = WideBatch(256);
  ASSERT_EQ(Post(wide).status, 204);
  std::latch release(1);
  store_.on_append = [&] { release.wait(); };
  std::vector<std::future<int>> statuses;
  const auto enqueue = [&](const std::string& body) {
    statuses.push_back(std::async(std::launch::async, [this, body] { return Post(body).status; }));
    const std::string queued = Format("seatrial_queued_batches {}\n", statuses.size());
    while (!Contains(Ask("/metrics").body, queued) &&
           statuses.back().wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) {
    }
  };
  for (size_t i = 0; i < GroupWriter::kMostWithLarge / 1024; ++i) enqueue(wide);
  EXPECT_EQ(Post(BatchWith("abcdefghijklmnopq"), "192.0.2.2").status, 503);
  EXPECT_THAT(Ask("/metrics").body, HasSubstr("\nseatrial_keys 1024\n"));
  enqueue(WideBatch(4));
  release.count_down();
  for (std::future<int>& status : statuses) EXPECT_EQ(status.get(), 204);
}

TEST_F(FleetServer, IsUnhealthyWhileAPingHangs) {
  Start();
  std::latch release(1);
  std::atomic<int> pings = 0;
  store_.on_ping = [&] {
    ++pings;
    release.wait();
  };
  for (int i = 0; i < 3; ++i, now_ += kSecond) EXPECT_EQ(Ask("/healthz").status, 503);
  EXPECT_LE(pings, 1);
  EXPECT_THAT(log_, ElementsAre(HasSubstr("no answer to a ping")));
  release.count_down();
  while (Ask("/healthz").status != 200) now_ += kSecond;
}

TEST_F(FleetServer, CountsKeysThatAreOnTheirWay) {
  limits_.max_keys = 2;
  Start();
  store_.on_append = [this] { EXPECT_EQ(Send("c"), 429); };
  EXPECT_EQ(Send("ab"), 204);
}

TEST_F(FleetServer, KeepsKeysThatAreStoredDuringAReload) {
  Start();
  store_.on_keys = [this] { EXPECT_EQ(Send("ab"), 204); };
  service_->Upkeep();
  EXPECT_THAT(Ask("/metrics").body, HasSubstr("\nseatrial_keys 2\n"));
}

TEST_F(FleetServer, GroupsWhatWaitsAndRefusesPastTheQueue) {
  Start();
  std::promise<void> inside;
  std::latch release(1);
  store_.on_append = [&] {
    if (store_.groups.empty()) inside.set_value();
    release.wait();
  };
  std::vector<std::future<int>> statuses;
  for (size_t i = 0; i < GroupWriter::kMostBatches; ++i) {
    statuses.push_back(std::async(std::launch::async, [this] { return Send("a"); }));
    if (i == 0) inside.get_future().wait();
  }
  while (!Contains(Ask("/metrics").body, "seatrial_queued_batches 384")) std::this_thread::yield();
  const HttpResponse refusal = Post(BatchWith("a"));
  EXPECT_EQ(refusal.status, 503);
  EXPECT_TRUE(refusal.headers.contains("retry-after"));
  EXPECT_EQ(statuses[0].wait_for(std::chrono::seconds(0)), std::future_status::timeout);
  release.count_down();
  for (std::future<int>& status : statuses) EXPECT_EQ(status.get(), 204);
  EXPECT_THAT(store_.groups, ElementsAre(1, 383));
}

TEST_F(FleetServer, TellsOnlyItsLogWhyTheStoreFailed) {
  Start();
  store_.down = true;
  for (const HttpResponse& response :
       {Post(BatchWith("a")), Ask("/healthz"), Ask("/v1/policy"), Ask("/v1/summary"),
        Ask("/v1/findings"), Ask("/"), Ask("/v1/policy", "PUT", Signed(1))}) {
    EXPECT_EQ(response.status, 503);
    EXPECT_TRUE(response.headers.contains("retry-after"));
    EXPECT_EQ(response.body, "the database is unavailable\n");
  }
  EXPECT_THAT(log_, ElementsAre(HasSubstr("db7.internal")));
  now_ += 10 * kSecond;
  Send("a");
  EXPECT_EQ(log_.size(), 2);
}

TEST_F(FleetServer, ExpiresHourlyAndOnlyWhatItRefuses) {
  options_.intake.retention_days = 10;
  Start();
  const auto status_at = [this](int64_t opened) { return Post(BatchWith("a", opened)).status; };
  EXPECT_EQ(status_at(kMidnight - 10 * kSecondsInDay), 204);
  EXPECT_EQ(status_at(kMidnight - 10 * kSecondsInDay - 1), 422);
  EXPECT_EQ(status_at(kMidnight + kSecondsInDay), 204);
  EXPECT_EQ(status_at(kMidnight + kSecondsInDay + 1), 422);
  while (now_ < kHour + kHour / 2) {
    now_ += FleetService::kUpkeepInterval;
    service_->Upkeep();
  }
  EXPECT_THAT(store_.expiries, ElementsAre(19'989, 19'990));
}

TEST_F(FleetServer, PublicRoutesAskTheStoreOnceASecond) {
  Start();
  store_.calls = 0;
  for (int i = 0; i < 20; ++i, now_ += kSecond / 10) {
    EXPECT_EQ(Ask("/healthz").status, 200);
    EXPECT_EQ(Ask("/v1/policy").status, 404);
  }
  EXPECT_EQ(store_.calls, 4);
}

TEST_F(FleetServer, FollowsTheStoresPolicyAndKeepsTheLastGoodOne) {
  Start();
  EXPECT_EQ(Put(Signed(1)), 204);
  EXPECT_EQ(Ask("/v1/policy").body, Signed(1));
  store_.policy = {2, Signed(2)};
  now_ += kSecond;
  EXPECT_EQ(Ask("/v1/policy").body, Signed(2));
  store_.down = true;
  now_ += kHour;
  EXPECT_EQ(Ask("/v1/policy").body, Signed(2));
}

TEST_F(FleetServer, SaysWhenAnotherServerPublishedFirst) {
  Start();
  store_.rival = {1, Signed(1, kMidnight + 1)};
  EXPECT_EQ(Put(Signed(1)), 409);
}

TEST_F(FleetServer, KeepsFindingsTenTimesAsLongAsTheyTook) {
  Start();
  int scans = 0;
  store_.on_scan = [&] {
    ++scans;
    now_ += kSecond;
  };
  EXPECT_EQ(Ask("/v1/findings").status, 200);
  now_ += 9 * kSecond;
  EXPECT_EQ(Ask("/").status, 200);
  EXPECT_EQ(scans, 1);
  now_ += kSecond;
  Ask("/v1/findings");
  EXPECT_EQ(scans, 2);
}

TEST_F(FleetServer, ItsClientTellsNeverFromLater) {
  Start();
  std::atomic<int> proxy_status = 0;
  const auto server = Unwrap(HttpServer::Start({"127.0.0.1", 0}, {}, [&](const auto& request) {
    return proxy_status == 0 ? service_->Handle(request) : TextResponse(proxy_status, "a\x1b\nb");
  }));
  FleetClient client = Unwrap(FleetClient::For(server->url()));
  EXPECT_EQ(Unwrap(client.FetchPolicy()), std::nullopt);
  EXPECT_EQ(Put(Signed(1)), 204);
  EXPECT_EQ(Unwrap(client.FetchPolicy()), Signed(1));
  Unwrap(client.Upload(BatchWith("a")));
  EXPECT_THAT(client.Upload("junk"), IsBadInput("400"));
  EXPECT_THAT(client.Upload(std::string(70'000, ' ')), IsBadInput("413"));
  EXPECT_THAT(client.Upload(BatchWith("")), IsBadInput("422: a batch must have"));
  for (const int status : {200, 302, 401, 404, 408, 429, 503}) {
    proxy_status = status;
    EXPECT_THAT(client.Upload(BatchWith("a")), FailsWith(ErrorCode::kUnavailable, ": a\\x1b"));
  }
  EXPECT_THAT(client.FetchPolicy(), FailsWith(ErrorCode::kUnavailable, "503"));
}

}  // namespace
}  // namespace seatrial
