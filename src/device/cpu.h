#pragma once

#include <optional>
#include <tuple>
#include <vector>

#include "device/system.h"

namespace seatrial {

// Cores of one design and top frequency.
struct Cluster {
  std::vector<int> cpus;
  std::optional<int> max_khz;
  // Where it differs from the layout's, as on the efficiency cores of a PC.
  std::optional<int> threads_per_core;

  static auto Fields(auto& self) {
    return std::tie(self.cpus, self.max_khz, self.threads_per_core);
  }
};

struct CpuLayout {
  std::vector<Cluster> clusters;  // Fastest first; never empty.
  int threads_per_core = 1;       // More with simultaneous multithreading.
  int usable_cpus = 1;            // After this process's affinity mask and CPU quota.
  bool has_fp16 = false;          // Half-precision arithmetic, not merely conversion.

  static auto Fields(auto& self) {
    return std::tie(self.clusters, self.threads_per_core, self.usable_cpus, self.has_fp16);
  }
};

CpuLayout ReadCpuLayout(const System& system);

// The thread counts worth trying, rising from 1.
std::vector<int> ThreadCountsFor(const CpuLayout& layout);

}  // namespace seatrial
