#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "fleet/server/surroundings.h"
#include "fleet/store/store.h"
#include "policy/envelope.h"

namespace seatrial {

// Hands out the store's latest policy, and publishes new ones. Thread-safe.
class PolicyDesk {
 public:
  enum class Standing : uint8_t { kLatest, kSuperseded, kVersionTaken };

  // With no `trusted` key it publishes whatever is well signed; devices check the signer anyway.
  PolicyDesk(Store& store, std::vector<PublicKey> trusted, const Surroundings& surroundings,
             StoreTrouble& trouble);

  HttpResponse Get(const HttpRequest& request);
  HttpResponse Put(const HttpRequest& request);

  Result<> Reload();
  // Bad input is the text's fault, and any other error the store's.
  Result<Standing> Publish(std::string_view text);
  // Absent if none is published.
  std::optional<int64_t> Version();

 private:
  struct Copy {
    PublishedPolicy policy;
    std::string etag;
  };

  // With `store_mutex_` held.
  Result<> Load();
  Standing StandingOf(const PublishedPolicy& policy) const;
  // At most about a second old, unless the store is down. Null if there is none.
  std::shared_ptr<const Copy> Current();

  Store& store_;
  const std::vector<PublicKey> trusted_;
  StoreTrouble& trouble_;
  Throttle reloads_;
  std::mutex store_mutex_;
  std::mutex copy_mutex_;
  std::shared_ptr<const Copy> copy_;  // Changed under both locks, so either will do to read it.
  std::atomic<bool> store_answered_ = false;
};

}  // namespace seatrial
