#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "selector/guard.h"
#include "selector/reporter.h"

namespace seatrial {

// What a launch learns from earlier ones about one model, and leaves for later ones. A state folder
// that fails costs only that knowledge. Thread-safe.
class Logbook {
 public:
  Logbook(std::shared_ptr<const Subject> subject, int variant)
      : subject_(std::move(subject)), reporter_(subject_, variant) {}

  const std::shared_ptr<const Subject>& subject() const { return subject_; }
  Reporter& reporter() { return reporter_; }

  // The stored verdict, after demoting any backend that an earlier process died in. It has no
  // backend on a first launch, which it can tell without reading the model.
  Verdict Recall();

  // Stores the demotion.
  void RecordFault(const Backend& backend, const Fault& fault);

  // The app's figure, or else the median of past launches, or else a default.
  int64_t ExpectedInvocations();
  // Replaces this launch's count.
  void RecordInvocations(int64_t count);

 private:
  Setback SetbackFor(const std::string& backend, const Fault& fault) const;
  std::vector<int64_t> PastLaunches();

  std::shared_ptr<const Subject> subject_;
  Reporter reporter_;
  std::mutex mutex_;
  std::optional<std::vector<int64_t>> past_launches_;
};

}  // namespace seatrial
