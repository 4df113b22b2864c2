#pragma once

#include <string_view>
#include <vector>

#include "engine/engine.h"

namespace seatrial {

// Reads benchmark_model's "Run Order" tables of the timed runs, a line at a time.
class ProfileReader {
 public:
  void Read(std::string_view message);
  const std::vector<OpTime>& ops() const { return ops_; }

 private:
  enum class Section : uint8_t { kOther, kMainGraph, kDelegate };

  bool begun_ = false;
  Section section_ = Section::kOther;
  bool in_run_order_ = false;
  bool has_start_column_ = false;
  std::vector<OpTime> ops_;
};

}  // namespace seatrial
