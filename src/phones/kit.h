#pragma once

#include <span>
#include <string>
#include <vector>

#include "phones/shelf.h"

namespace seatrial {

// What a phone needs to run a trial.
struct Kit {
  std::string abi;
  Bundle programs;               // seatrial-agent, seatrial-runner and any libraries beside them.
  std::vector<Bundle> runtimes;  // Those of the user's runtime folders that are for this ABI.
};

// For the first of `abis` that has a folder in `kits`. An empty `kits` is the installation's.
Result<Kit> FindKit(std::string kits, std::span<const std::string> abis,
                    std::span<const std::string> runtime_folders);

// Empty for a file that is not ELF.
std::string_view AbiOfFile(const std::string& path);
// Bad input if the file is native code for none of `abis`. Anything else, such as a script, passes.
Result<> CheckRunsOn(const std::string& path, std::span<const std::string> abis);

}  // namespace seatrial
