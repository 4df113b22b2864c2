#include "fleet/server/service.h"

#include "fleet/dashboard/dashboard.h"
#include "fleet/finder/finder.h"
#include "fleet/finder/findings_report.h"
#include "fleet/server/access.h"
#include "fleet/server/prometheus.h"
#include "fleet/server/summary.h"
#include "http/server.h"
#include "render/terminal.h"

namespace seatrial {
namespace {

enum class Audience : uint8_t { kAnyone, kTeam };

struct Route {
  std::string_view method;
  std::string_view path;
  Audience audience;
  HttpResponse (FleetService::*answer)(const HttpRequest&);
};

}  // namespace

FleetService::FleetService(Store& store, const ServiceOptions& options,
                           const Surroundings& surroundings)
    : store_(store),
      token_(options.token),
      surroundings_(surroundings),
      trouble_(surroundings),
      intake_(store, options.intake, surroundings, trouble_),
      policy_(store, options.trusted_keys, surroundings, trouble_),
      expiries_(3600 * kSecond, surroundings),
      pings_(kSecond, surroundings) {}

Result<> FleetService::Prepare() {
  ExpireIfDue();
  SEATRIAL_TRY(intake_.ReloadKeys());
  return policy_.Reload();
}

void FleetService::Upkeep() {
  ExpireIfDue();
  if (const Result<> reloaded = intake_.ReloadKeys(); !reloaded) trouble_.Log(reloaded.error());
}

void FleetService::ExpireIfDue() {
  expiries_.Offer([this] {
    if (const Result<> expired = intake_.Expire(); !expired)
      surroundings_.log("old data was not removed: " + expired.error().message);
  });
}

HttpResponse FleetService::Handle(const HttpRequest& request) {
  static constexpr auto kRoutes = std::to_array<Route>({
      {"POST", "/v1/batches", Audience::kAnyone, &FleetService::PostBatch},
      {"GET", "/v1/policy", Audience::kAnyone, &FleetService::GetPolicy},
      {"GET", "/healthz", Audience::kAnyone, &FleetService::GetHealth},
      {"PUT", "/v1/policy", Audience::kTeam, &FleetService::PutPolicy},
      {"GET", "/metrics", Audience::kTeam, &FleetService::GetMetrics},
      {"GET", "/v1/summary", Audience::kTeam, &FleetService::GetSummary},
      {"GET", "/v1/findings", Audience::kTeam, &FleetService::GetFindings},
      {"GET", "/", Audience::kTeam, &FleetService::GetDashboard},
  });
  std::vector<std::string> allowed;
  for (const Route& route : kRoutes) {
    if (route.path != request.path) continue;
    if (route.method != request.method && (route.method != "GET" || request.method != "HEAD")) {
      allowed.emplace_back(route.method == "GET" ? "GET, HEAD" : route.method);
      continue;
    }
    if (route.audience == Audience::kTeam) {
      if (std::optional<HttpResponse> refusal = RefuseStranger(request, token_)) return *refusal;
    }
    return (this->*route.answer)(request);
  }
  if (allowed.empty()) return TextResponse(404, "there is no such route");
  HttpResponse refusal = TextResponse(405, "this route takes " + Join(allowed, ", "));
  refusal.headers["allow"] = Join(allowed, ", ");
  return refusal;
}

// A store that hangs would hold its caller for as long, so the ping has a thread of its own.
bool FleetService::PingSucceedsSoon() {
  constexpr std::chrono::seconds kPatience(2);
  const auto ends_within = [this](std::chrono::seconds time) {
    return ping_.wait_for(time) == std::future_status::ready;
  };
  if (ping_.valid() && !ends_within({})) return false;
  ping_ = std::async(std::launch::async, [this] { return store_.Ping(); });
  const Result<> pinged =
      ends_within(kPatience)
          ? ping_.get()
          : Fail(ErrorCode::kUnavailable, "no answer to a ping in {} s", kPatience.count());
  if (!pinged) trouble_.Log(pinged.error());
  return pinged.has_value();
}

HttpResponse FleetService::GetHealth(const HttpRequest&) {
  pings_.Offer([this] { healthy_ = PingSucceedsSoon(); });
  return healthy_ ? Document("ok\n", "text/plain") : StoreTrouble::Response();
}

HttpResponse FleetService::GetMetrics(const HttpRequest&) {
  std::string text = intake_.Metrics();
  if (const std::optional<int64_t> version = policy_.Version())
    text += Gauge("seatrial_policy_version", "The policy that is handed out.", *version);
  return Document(std::move(text), "text/plain; version=0.0.4");
}

HttpResponse FleetService::GetSummary(const HttpRequest&) {
  return Document(SummaryJson(store_), "application/json");
}

HttpResponse FleetService::GetFindings(const HttpRequest&) {
  return Document(CurrentFindings().map([](const auto& found) { return FindingsJson(*found); }),
                  "application/json");
}

HttpResponse FleetService::GetDashboard(const HttpRequest& request) {
  const Result<std::shared_ptr<const Findings>> findings = CurrentFindings();
  if (!findings) return Document(Failure(findings.error()), "");
  Result<std::string> page =
      DashboardHtml(store_, **findings, request.query, surroundings_.wall_seconds());
  if (!page && page.error().code == ErrorCode::kBadInput)
    return TextResponse(400, Printable(page.error().message));
  HttpResponse response = Document(std::move(page), "text/html; charset=utf-8");
  response.headers["content-security-policy"] =
      "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; base-uri 'none'; "
      "frame-ancestors 'none'";
  return response;
}

// Kept for ten times as long as they took, so that readers cannot keep the store busy.
Result<std::shared_ptr<const Findings>> FleetService::CurrentFindings() {
  const std::lock_guard lock(findings_mutex_);
  const Nanos start = surroundings_.now();
  if (findings_ && start < findings_stale_at_) return findings_;
  SEATRIAL_ASSIGN(Findings found, FindRegressions(store_, {.now = surroundings_.wall_seconds()}));
  findings_ = std::make_shared<const Findings>(std::move(found));
  const Nanos end = surroundings_.now();
  findings_stale_at_ = end + 10 * (end - start);
  return findings_;
}

HttpResponse FleetService::Document(Result<std::string> body, std::string_view type) {
  if (!body) {
    trouble_.Log(body.error());
    return StoreTrouble::Response();
  }
  return {200,
          {{"content-type", std::string(type)},
           {"cache-control", "no-store"},
           {"x-content-type-options", "nosniff"}},
          std::move(*body)};
}

}  // namespace seatrial
