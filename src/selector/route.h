#pragma once

#include <memory>
#include <optional>

#include "seatrial/model.h"
#include "selector/guard.h"

namespace seatrial {

// A backend that is ready to answer: the baseline as a bare session, or another under its guard.
struct Route {
  Result<> Bind(HostBuffers& buffers) const {
    return guard ? guard->Bind(buffers) : cpu->Bind(buffers);
  }
  const std::vector<TensorSpec>& outputs() const {
    return guard ? guard->outputs() : cpu->outputs();
  }

  void Retire() const {
    if (guard) guard->Retire();
  }

  Backend backend;
  Selection::Source source = Selection::Source::kBaseline;
  std::string reason;
  std::optional<HostBuffers> warm_up_buffers;  // Until it is bound to the app's.
  std::unique_ptr<Session> cpu;
  std::shared_ptr<Guard> guard;
  int cleared_for = 0;  // The edition of the policy that it is known to be within.
};

}  // namespace seatrial
