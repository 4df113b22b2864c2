#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "lab/benchmark_model/flags.h"
#include "model/signature.h"

namespace seatrial::benchmark_model {

// What the four input_layer flags say about one input.
struct InputLayer {
  std::string name;
  Shape shape;
  std::optional<ValueRange> range;
  std::string file;  // It wins over the range.
};

// In the flags' order; none if they are not given.
Result<std::vector<InputLayer>> ParseInputLayers(const Flags& flags);

// Gives `signature` its shapes, and returns a layer for each of its inputs, in its order. Layers
// match by name if they all can, and otherwise by position, as Google's always do.
Result<std::vector<InputLayer>> FitInputLayers(std::vector<InputLayer> layers, const Graph& graph,
                                               Signature& signature,
                                               std::vector<std::string>& warnings);

// From the layer's file, or else with uniform noise that is the same every time.
Result<> FillInput(const TensorSpec& spec, const InputLayer& layer, std::span<std::byte> bytes);

}  // namespace seatrial::benchmark_model
