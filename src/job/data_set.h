#pragma once

#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/error.h"
#include "model/signature.h"
#include "trial/input_set.h"

namespace seatrial {

struct DataSetOptions {
  // One .npy file for each input of the model: "FILE", in the model's order, or "NAME=FILE".
  std::vector<std::string> inputs;
  // A .npy file with a class for each sample; empty for none.
  std::string labels;
  // The output that the labels are for; needed only if there are several.
  std::string output;
  // What the files' integers stand for, where they are not the model's own.
  std::optional<Quantization> dequantize;

  static auto Fields(auto& self) {
    return std::tie(self.inputs, self.labels, self.output, self.dequantize);
  }
};

struct DataSet {
  std::shared_ptr<const InputSet> inputs;  // Null if the options name no file.
  std::shared_ptr<const Grader> grader;    // Null without labels.
  std::vector<std::string> notes;          // Each conversion made, a sentence each.
};

// Opens the user's samples for a model. Free dimensions of `signature`'s inputs take the data's
// sizes. Values are converted only where their meaning is certain; the rest is bad input,
// which leaves `signature` as it was.
Result<DataSet> OpenDataSet(const DataSetOptions& options, Signature& signature);

}  // namespace seatrial
