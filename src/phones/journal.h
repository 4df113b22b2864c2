#pragma once

#include <optional>
#include <string>
#include <vector>

#include "job/trial_result.h"

namespace seatrial {

// What one phone has measured of one assignment, kept on the host so that a rerun can go on from
// it. Failing to keep it costs only that.
class Journal {
 public:
  static constexpr int64_t kLifetimeSeconds = int64_t{24} * 3600;

  struct Entry {
    int64_t begun = 0;  // Seconds since 1970.
    std::vector<Evidence> evidence;
    std::optional<TrialResult> result;

    static auto Fields(auto& self) { return std::tie(self.begun, self.evidence, self.result); }
  };

  // $XDG_STATE_HOME/seatrial/lab, less its expired entries. Empty if the user has no home.
  static std::string OpenFolder();

  // `key` must change with anything that could change the result, seatrial's version included.
  Journal(const std::string& folder, std::string_view key);

  // One that begins now, if none is kept.
  Entry Load() const;
  bool IsKept() const;
  void Save(const Entry& entry) const;
  void Remove() const;

 private:
  std::string path_;
};

}  // namespace seatrial
