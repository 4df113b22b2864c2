#include "job/top1.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/text.h"
#include "job/npy.h"
#include "model/signature.h"

namespace seatrial {
namespace {

bool HoldsPlainIntegers(const TensorSpec& spec) {
  return !IsFloat(spec.type) && !spec.quantization;
}

bool IsClassItself(const TensorSpec& output) {
  return HoldsPlainIntegers(output) && output.elements() == 1;
}

Result<> CheckGradable(const TensorSpec& output) {
  const auto refuse = [&](std::string_view cause) {
    return BadInput("top-1 needs one vector of class scores, and output '{}' ({} {}) is {}",
                    output.name, FormatShape(output.shape), NameOf(output.type), cause);
  };
  const Shape& shape = output.shape;
  if (IsClassItself(output)) return {};
  if (output.elements() == 0) return refuse("empty");
  if (output.elements() == 1) return refuse("a single score");
  if (shape.size() > 1 && shape[0] > 1) return refuse(Format("a batch of {}", shape[0]));
  if (std::ranges::count_if(shape, [](int32_t size) { return size > 1; }) > 1) {
    return refuse("a grid of values, such as a mask or boxes");
  }
  // ARG_MAX and TOPK_V2 give these, and the largest index is not the best class.
  if (HoldsPlainIntegers(output) && SizeOf(output.type) >= 4) return refuse("a list of indices");
  return {};
}

// `output` for a batch of one, if that leaves no dimension free.
std::optional<TensorSpec> WithKnownShape(TensorSpec output) {
  if (output.shape.size() > 1 && output.shape[0] == kFreeDimension) output.shape[0] = 1;
  if (std::ranges::count(output.shape, kFreeDimension) > 0) return std::nullopt;
  return output;
}

class Top1 final : public Grader {
 public:
  Top1(NpyFile labels, size_t samples, size_t output)
      : labels_(std::move(labels)), width_(labels_.array.elements() / samples), output_(output) {}

  std::string metric() const override { return "top1"; }

  Result<bool> IsRight(size_t index, std::span<const TensorSpec> specs,
                       const Tensors& outputs) const override {
    if (output_ >= std::min(specs.size(), outputs.size()) ||
        outputs[output_].size() != specs[output_].bytes()) {
      return BadInput("the outputs to grade are not those that the model declares");
    }
    const TensorSpec& output = specs[output_];
    SEATRIAL_TRY(CheckGradable(output));
    SEATRIAL_ASSIGN(const double label, LabelAt(index));
    SEATRIAL_TRY(CheckClass(index, label, output));
    const std::vector<double> scores = ToReals(output, outputs[output_]);
    if (IsClassItself(output)) return scores[0] == label;
    if (std::ranges::any_of(scores, [](double score) { return std::isnan(score); })) return false;
    return static_cast<double>(std::ranges::max_element(scores) - scores.begin()) == label;
  }

  // A whole number that is not negative.
  Result<double> LabelAt(size_t index) const {
    const std::vector<double> row = labels_.array.Values(index * width_, width_);
    if (width_ == 1) {
      if (std::isfinite(row[0]) && row[0] >= 0 && row[0] == std::rint(row[0])) return row[0];
      return BadInput("{}: sample {} has label {}; classes are whole numbers from 0", labels_.path,
                      index, row[0]);
    }
    const auto hot = std::ranges::find(row, 1.0);
    if (hot == row.end() || std::ranges::count(row, 0.0) != std::ssize(row) - 1) {
      return BadInput("{}: the row of sample {} is not one-hot (a single 1 among zeros)",
                      labels_.path, index);
    }
    return static_cast<double>(hot - row.begin());
  }

  // `output` is gradable.
  Result<> CheckClass(size_t index, double label, const TensorSpec& output) const {
    const bool scored = !IsClassItself(output);
    if (scored && width_ > 1 && width_ != output.elements()) {
      return BadInput("{}: the one-hot rows have {} classes, and output '{}' has {}", labels_.path,
                      width_, output.name, output.elements());
    }
    const double last =
        scored ? static_cast<double>(output.elements() - 1) : RangeOf(output.type).high;
    if (label <= last) return {};
    return BadInput("{}: sample {} has label {}, and output '{}' has classes 0 to {}", labels_.path,
                    index, label, output.name, last);
  }

 private:
  NpyFile labels_;
  size_t width_;  // Values a sample: 1, or the length of a one-hot row.
  size_t output_;
};

Result<> CheckLayout(const NpyFile& labels, size_t samples) {
  const Shape& shape = labels.array.shape;
  if (shape.size() > 2) {
    return BadInput("{}: is {}; labels are N, Nx1, or one-hot NxCLASSES", labels.path,
                    FormatShape(shape));
  }
  const size_t count = shape.empty() ? 1 : shape[0];
  if (count == samples) return {};
  return BadInput("{}: has {} for {}", labels.path, Counted(count, "label"),
                  Counted(samples, "sample"));
}

}  // namespace

Result<std::shared_ptr<const Grader>> OpenTop1(const std::string& labels_path, size_t samples,
                                               std::span<const TensorSpec> outputs,
                                               std::string_view output_name) {
  SEATRIAL_ASSIGN(NpyFile labels, NpyFile::Open(labels_path));
  SEATRIAL_TRY(CheckLayout(labels, samples));
  const Result<size_t> position = FindTensor(outputs, output_name, "output");
  if (!position) return Within("--output", position.error());
  const std::optional<TensorSpec> output = WithKnownShape(outputs[*position]);
  if (output) SEATRIAL_TRY(CheckGradable(*output));

  auto grader = std::make_shared<const Top1>(std::move(labels), samples, *position);
  for (size_t index = 0; index < samples; ++index) {
    SEATRIAL_ASSIGN(const double label, grader->LabelAt(index));
    if (output) SEATRIAL_TRY(grader->CheckClass(index, label, *output));
  }
  return grader;
}

}  // namespace seatrial
