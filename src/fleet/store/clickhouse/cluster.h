#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <string>

#include "fleet/store/clickhouse/host.h"
#include "fleet/store/store.h"

namespace seatrial::clickhouse {

// The hosts of one address. Each is prepared before its first use, so a host that is down at the
// start gets its tables when it returns. Thread-safe.
class Cluster {
 public:
  using Action = std::function<Result<>(const Host&)>;

  Cluster(Address address, const std::string& password, IfMissing if_missing);

  const Address& address() const { return address_; }

  // Fails if a host has the wrong database, or if none can be used.
  Result<> Open();

  // Runs `action` once, on a host that answers. These two fail only with kUnavailable.
  Result<> OnAny(const Action& action);
  // Goes on past a host that fails, and then returns its error.
  Result<> OnEvery(const Action& action);

 private:
  struct Member {
    Member(const Address& address, const std::string& name, const std::string& password)
        : host(address, name, password) {}

    Host host;
    std::atomic<bool> prepared = false;
  };

  Result<> PrepareOnce(Member& member);
  Result<Member*> FindLive();

  Address address_;
  IfMissing if_missing_;
  std::deque<Member> members_;
  std::atomic<size_t> favourite_ = 0;  // The last to answer.
};

}  // namespace seatrial::clickhouse
