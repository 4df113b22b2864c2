#include "fleet/server/policy_desk.h"

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "fleet/server/access.h"
#include "http/server.h"
#include "render/terminal.h"

namespace seatrial {
namespace {

bool HasAlready(const HttpRequest& request, std::string_view etag) {
  const auto header = request.headers.find("if-none-match");
  if (header == request.headers.end()) return false;
  return std::ranges::any_of(Split(header->second, ','), [&](std::string_view tag) {
    tag = Trim(tag);
    if (tag.starts_with("W/")) tag.remove_prefix(2);  // A proxy that compresses weakens it.
    return tag == etag || tag == "*";
  });
}

Failure StoresFault(const Error& error) {
  return Fail(ErrorCode::kUnavailable, "{}", error.message);
}

}  // namespace

PolicyDesk::PolicyDesk(Store& store, std::vector<PublicKey> trusted,
                       const Surroundings& surroundings, StoreTrouble& trouble)
    : store_(store),
      trusted_(std::move(trusted)),
      trouble_(trouble),
      reloads_(kSecond, surroundings) {}

HttpResponse PolicyDesk::Get(const HttpRequest& request) {
  const std::shared_ptr<const Copy> copy = Current();
  if (!copy && !store_answered_) return StoreTrouble::Response();
  HttpResponse response;
  if (!copy) {
    response = TextResponse(404, "no policy is published");
  } else if (HasAlready(request, copy->etag)) {
    response = {304, {{"etag", copy->etag}}};
  } else {
    response = {200, {{"etag", copy->etag}, {"content-type", "text/plain"}}, copy->policy.text};
  }
  response.headers["cache-control"] = "max-age=60";
  return response;
}

HttpResponse PolicyDesk::Put(const HttpRequest& request) {
  const Result<Standing> standing = Publish(request.body);
  if (!standing && standing.error().code == ErrorCode::kBadInput)
    return TextResponse(422, Printable(standing.error().message));
  if (!standing) {
    trouble_.Log(standing.error());
    return StoreTrouble::Response();
  }
  if (*standing == Standing::kLatest) return {.status = 204};
  return TextResponse(
      409, Format("version {} is published already; sign a higher one", Version().value_or(0)));
}

Result<> PolicyDesk::Reload() {
  const std::lock_guard lock(store_mutex_);
  return Load();
}

Result<PolicyDesk::Standing> PolicyDesk::Publish(std::string_view text) {
  SEATRIAL_TRY(RefuseSecretKey(text));
  SEATRIAL_ASSIGN(const SignedPolicy opened,
                  trusted_.empty() ? PeekIntoEnvelope(text) : OpenEnvelope(text, trusted_));
  const PublishedPolicy policy = {opened.policy.version, std::string(Trim(text))};
  const std::lock_guard lock(store_mutex_);
  SEATRIAL_TRY(Load());
  if (!copy_ || copy_->policy.version < policy.version) {
    if (const Result<> published = store_.Publish(policy); !published)
      return StoresFault(published.error());
    // Another server may have published at the same time.
    SEATRIAL_TRY(Load());
  }
  return StandingOf(policy);
}

std::optional<int64_t> PolicyDesk::Version() {
  const std::shared_ptr<const Copy> copy = Current();
  return copy ? std::optional(copy->policy.version) : std::nullopt;
}

Result<> PolicyDesk::Load() {
  Result<std::optional<PublishedPolicy>> latest = store_.LatestPolicy();
  store_answered_ = latest.has_value();
  if (!latest) return StoresFault(latest.error());
  std::shared_ptr<const Copy> copy;
  if (const std::optional<PublishedPolicy>& policy = *latest) {
    copy = std::make_shared<Copy>(
        Copy{*policy, Format("\"{}-{}\"", policy->version, ContentHash(AsBytes(policy->text)))});
  }
  const std::lock_guard lock(copy_mutex_);
  copy_ = std::move(copy);
  return {};
}

PolicyDesk::Standing PolicyDesk::StandingOf(const PublishedPolicy& policy) const {
  if (!copy_ || copy_->policy.version < policy.version || copy_->policy.text == policy.text)
    return Standing::kLatest;
  return copy_->policy.version > policy.version ? Standing::kSuperseded : Standing::kVersionTaken;
}

std::shared_ptr<const PolicyDesk::Copy> PolicyDesk::Current() {
  reloads_.Offer([this] {
    if (const Result<> reloaded = Reload(); !reloaded) trouble_.Log(reloaded.error());
  });
  const std::lock_guard lock(copy_mutex_);
  return copy_;
}

}  // namespace seatrial
