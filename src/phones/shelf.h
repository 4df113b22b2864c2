#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "phones/adb.h"

namespace seatrial {

// Files that go to a phone together, into a folder that is named by their contents.
struct Bundle {
  struct File {
    std::string local_path;
    std::string name;  // On the phone.
    uint64_t bytes = 0;
  };

  // Reads every file.
  static Result<Bundle> Of(std::vector<File> files);

  std::vector<File> files;
  std::string hash;
};

// seatrial's folder on one phone. It removes only what it has named itself.
class Shelf {
 public:
  Shelf(Adb adb, std::string folder, std::function<void(std::string_view)> progress);

  const Adb& adb() const { return adb_; }
  const std::string& folder() const { return folder_; }
  // Where Put leaves the bundle's files, all executable.
  std::string PlaceOf(const Bundle& bundle) const;
  // A folder for this run alone, which exists after any Put.
  const std::string& scratch() const { return scratch_; }

  // Pushes the bundle unless it is there whole.
  Result<> Put(const Bundle& bundle);

  // Removes the scratch folder, even after a cancellation. With `prune`, it also removes what
  // earlier runs left and this one did not use.
  void Tidy(bool prune) const;

 private:
  Adb adb_;
  std::string folder_;
  std::string scratch_;
  std::function<void(std::string_view)> progress_;
  std::set<std::string> used_;
};

}  // namespace seatrial
