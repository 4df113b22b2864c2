#pragma once

#include <optional>
#include <string>

#include "base/error.h"
#include "job/npy.h"
#include "model/tensor.h"

namespace seatrial {

// How the samples in an array become the contents of one input.
class Conversion {
 public:
  // Checks every value first, so that `Sample` cannot fail. `input` has no free dimension, and
  // `array` holds a whole number of samples for it. `dequantize` applies to integers and booleans.
  static Result<Conversion> Plan(const NpyArray& array, const TensorSpec& input,
                                 std::optional<Quantization> dequantize);

  // `array` is the one that was planned for.
  Bytes Sample(const NpyArray& array, size_t index) const;

  // What is done to the values; empty if they are used as they are.
  const std::string& note() const { return note_; }

 private:
  struct Survey {
    ValueRange range;
    size_t clipped = 0;
  };

  Conversion() = default;

  Result<Survey> CheckValues(const NpyArray& array) const;

  // The array's type and what its integers stand for; the shape is not used.
  TensorSpec from_;
  TensorSpec to_;
  std::string note_;
};

}  // namespace seatrial
