#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/error.h"
#include "model/tensor.h"
#include "trial/input_set.h"

namespace seatrial {

// A grader for which an answer is right if the first of its highest scores is the label's, or if
// it is one integer and equals the label. `labels_path` is a .npy file with a class, or a one-hot
// row, for each of `samples`. What depends on an output's free dimensions is checked when grading.
Result<std::shared_ptr<const Grader>> OpenTop1(const std::string& labels_path, size_t samples,
                                               std::span<const TensorSpec> outputs,
                                               std::string_view output_name);

}  // namespace seatrial
