#include "lab/benchmark_model/input_layers.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <random>

#include "base/file.h"
#include "base/text.h"

namespace seatrial::benchmark_model {
namespace {

// A separator may follow the last item, as when a script builds the list.
std::vector<std::string_view> Items(std::string_view list, char separator) {
  std::vector items = Split(list, separator);
  if (items.back().empty()) items.pop_back();
  return items;
}

Result<InputLayer*> LayerNamed(std::span<InputLayer> layers, std::string_view name) {
  const auto found = std::ranges::find(layers, name, &InputLayer::name);
  if (found == layers.end()) return BadInput("'{}' is not in --input_layer", name);
  return &*found;
}

Result<> ReadShapes(std::string_view text, std::span<InputLayer> layers) {
  const std::vector shapes = Items(text, ':');
  if (shapes.size() != layers.size()) {
    return BadInput("has {}, and --input_layer has {}", Counted(shapes.size(), "shape"),
                    Counted(layers.size(), "name"));
  }
  for (size_t i = 0; i < shapes.size(); ++i) {
    for (const std::string_view item : Items(shapes[i], ',')) {
      const int32_t size = ParseInteger<int32_t>(Trim(item)).value_or(0);
      if (size < 1) return BadInput("'{}' is not a size of 1 or more", item);
      layers[i].shape.push_back(size);
    }
  }
  return {};
}

Result<> ReadRanges(std::string_view text, std::span<InputLayer> layers) {
  while (!text.empty()) {
    // A name may hold a colon, as "serving_default_x:0" does.
    const std::string_view item = text.substr(0, text.find(':', text.find(',')));
    text.remove_prefix(std::min(item.size() + 1, text.size()));
    const std::vector parts = Split(item, ',');
    if (parts.size() != 3) return BadInput("'{}' is not NAME,LOW,HIGH", item);
    const auto low = ParseInteger<int32_t>(Trim(parts[1]));
    const auto high = ParseInteger<int32_t>(Trim(parts[2]));
    if (!low || !high || *low > *high) {
      return BadInput("'{}' needs two whole numbers, the lower first", item);
    }
    SEATRIAL_ASSIGN(InputLayer * layer, LayerNamed(layers, parts[0]));
    layer->range = {static_cast<double>(*low), static_cast<double>(*high)};
  }
  return {};
}

Result<> ReadFiles(std::string_view text, std::span<InputLayer> layers) {
  for (const std::string_view item : Items(text, ',')) {
    std::vector<std::string> parts(1);
    for (size_t i = 0; i < item.size(); ++i) {
      const bool escaped = item.substr(i).starts_with("::");
      if (item[i] == ':' && !escaped) {
        parts.emplace_back();
      } else {
        parts.back() += item[i];
      }
      if (escaped) ++i;
    }
    if (parts.size() != 2 || parts[1].empty()) {
      return BadInput("'{}' is not NAME:FILE, in which a colon of their own is written ::", item);
    }
    SEATRIAL_ASSIGN(InputLayer * layer, LayerNamed(layers, parts[0]));
    layer->file = parts[1];
  }
  return {};
}

// Google's.
ValueRange DefaultRange(ElementType type) {
  if (IsFloat(type)) return {-0.5, 0.5};
  if (type == ElementType::kBool) return {0, 1};
  if (type == ElementType::kUint8) return {0, 254};
  if (type == ElementType::kInt8) return {-127, 127};
  return {0, SizeOf(type) == 2 ? 0.0 : 99.0};
}

Result<> FillFromFile(const TensorSpec& spec, const std::string& path, std::span<std::byte> bytes) {
  SEATRIAL_ASSIGN(const MappedFile file, MappedFile::Open(path));
  if (file.bytes().size() != bytes.size()) {
    return BadInput("{} has {} bytes, and input '{}' ({} {}) takes {}", path, file.bytes().size(),
                    spec.name, NameOf(spec.type), FormatShape(spec.shape), bytes.size());
  }
  std::memcpy(bytes.data(), file.bytes().data(), bytes.size());
  return {};
}

}  // namespace

Result<std::vector<InputLayer>> ParseInputLayers(const Flags& flags) {
  std::vector<InputLayer> layers;
  for (const std::string_view name : Items(flags.text("input_layer"), ',')) {
    layers.push_back({std::string(name)});
  }
  for (const auto& [flag, read] : {std::pair("input_layer_shape", ReadShapes),
                                   std::pair("input_layer_value_range", ReadRanges),
                                   std::pair("input_layer_value_files", ReadFiles)}) {
    const Result<> done = read(flags.text(flag), layers);
    if (!done) return Within(Format("--{}", flag), done.error());
  }
  return layers;
}

Result<std::vector<InputLayer>> FitInputLayers(std::vector<InputLayer> layers, const Graph& graph,
                                               Signature& signature,
                                               std::vector<std::string>& warnings) {
  std::vector<TensorSpec>& inputs = signature.inputs;
  if (layers.empty()) {
    SEATRIAL_ASSIGN(const auto assumptions, AssumeFreeDimensions(graph, signature));
    warnings.insert(warnings.end(), assumptions.begin(), assumptions.end());
    return std::vector<InputLayer>(inputs.size());
  }
  if (layers.size() != inputs.size()) {
    return BadInput("--input_layer: has {}, and the model has {}", Counted(layers.size(), "name"),
                    Counted(inputs.size(), "input"));
  }

  const Graph::Subgraph& subgraph = graph.subgraphs[signature.subgraph];
  const auto names = [&](size_t input, const InputLayer& layer) {
    return layer.name == inputs[input].name ||
           layer.name == subgraph.tensors[subgraph.inputs[input]].spec.name;
  };
  std::vector<InputLayer> by_name;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const auto named = [&](const InputLayer& layer) { return names(i, layer); };
    if (std::ranges::count_if(layers, named) == 1) {
      by_name.push_back(*std::ranges::find_if(layers, named));
    }
  }
  if (by_name.size() == inputs.size()) layers = std::move(by_name);

  for (size_t i = 0; i < inputs.size(); ++i) {
    const InputLayer& layer = layers[i];
    if (!names(i, layer)) {
      warnings.push_back(Format("'{}' of --input_layer is taken, by its place, for input '{}'",
                                layer.name, inputs[i].name));
    }
    if (layer.shape.size() != inputs[i].shape.size()) {
      return BadInput("--input_layer_shape: input '{}' is {}, and {} has another rank",
                      inputs[i].name, FormatShape(inputs[i].shape), FormatShape(layer.shape));
    }
    inputs[i].shape = layer.shape;
  }
  const Result<> sized = CheckCallSize(inputs, "input");
  if (!sized) return Within("--input_layer_shape", sized.error());
  return layers;
}

Result<> FillInput(const TensorSpec& spec, const InputLayer& layer, std::span<std::byte> bytes) {
  if (!layer.file.empty()) {
    const Result<> read = FillFromFile(spec, layer.file, bytes);
    return read ? read : Within("--input_layer_value_files", read.error());
  }
  const auto [low, high] = layer.range.value_or(DefaultRange(spec.type));
  if (low < RangeOf(spec.type).low || high > RangeOf(spec.type).high) {
    return BadInput("--input_layer_value_range: input '{}' is {}, which cannot hold {} to {}",
                    spec.name, NameOf(spec.type), low, high);
  }
  const bool whole = !IsFloat(spec.type);
  std::seed_seq seed(spec.name.begin(), spec.name.end());
  std::mt19937_64 random(seed);
  std::uniform_real_distribution noise(low, whole ? high + 1 : high);
  std::array<double, 1024> block{};
  while (!bytes.empty()) {
    const size_t count = std::min(block.size(), bytes.size() / SizeOf(spec.type));
    for (double& value : block) value = whole ? std::floor(noise(random)) : noise(random);
    WriteElements(spec.type, std::span(block).first(count), bytes.first(count * SizeOf(spec.type)));
    bytes = bytes.subspan(count * SizeOf(spec.type));
  }
  return {};
}

}  // namespace seatrial::benchmark_model
