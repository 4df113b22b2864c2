#pragma once

#include <string>
#include <vector>

#include "device/identity.h"
#include "job/cooling.h"

namespace seatrial {

// A team's description of its lab. docs/lab.md describes the YAML.
struct LabFile {
  struct Tier {
    std::string name;
    std::vector<std::string> members;  // Globs, for a serial, a model or a SoC.
  };

  std::vector<Tier> tiers;  // In the file's order, which is also the report's.
  // Holds a folder for each ABI, with seatrial-agent, seatrial-runner and the runtime's libraries.
  // Empty for lib/seatrial/android in the tree that holds the executable.
  std::string kits;
  // On each phone. Absolute; `{serial}` stands for a form of its serial that is safe in a path.
  std::string remote_folder = "/data/local/tmp/seatrial";
  CoolingPlan cooling;

  // An exact serial comes first, and then the first tier that matches. Empty for none.
  std::string TierOf(const std::string& serial, const DeviceIdentity& identity) const;
};

// With no path, seatrial-lab.yaml in the working folder if there is one, or else the defaults.
// `kits` is relative to the file.
Result<LabFile> LoadLabFile(const std::string& path);

}  // namespace seatrial
