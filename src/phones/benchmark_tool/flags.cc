#include "phones/benchmark_tool/flags.h"

#include "base/text.h"
#include "model/tflite_reader.h"

namespace seatrial {
namespace {

Result<std::string> PluginOptions(const Plugin& plugin) {
  std::vector<std::string> options;
  for (const auto& [key, value] : plugin.settings) {
    // The tool would drop the option in silence.
    if (value.empty() || (key + value).find_first_of(":;") != std::string::npos) {
      return BadInput("benchmark_model cannot pass '{}' to a plug-in: it is empty, or has : or ;",
                      key);
    }
    options.push_back(Format("{}:{}", key, value));
  }
  return Join(options, ";");
}

}  // namespace

Result<std::vector<std::string>> FlagsFor(const Backend& backend) {
  if (backend.engine) return BadInput("benchmark_model has its own runtime, so it takes no engine");
  if (backend.api == GpuApi::kWebGpu) return BadInput("benchmark_model has no WebGPU");
  const bool half = backend.precision == Backend::Precision::kFp16;
  std::vector<std::string> flags = {Format("--num_threads={}", backend.threads.value_or(1))};
  switch (backend.kind) {
    case Backend::Kind::kCpu:
      flags.emplace_back("--use_xnnpack=true");
      if (half) flags.emplace_back("--xnnpack_force_fp16=true");
      break;
    case Backend::Kind::kGpu:
      flags.insert(flags.end(),
                   {"--use_gpu=true", Format("--gpu_precision_loss_allowed={}", half)});
      if (backend.api != GpuApi::kDefault)
        flags.push_back(Format("--gpu_backend={}", backend.api == GpuApi::kOpenCl ? "cl" : "gl"));
      break;
    case Backend::Kind::kNpu:
      return BadInput("benchmark_model reaches an NPU only as nnapi, or through a plug-in");
    case Backend::Kind::kNnapi:
      flags.emplace_back("--use_nnapi=true");
      if (half) flags.emplace_back("--nnapi_allow_fp16=true");
      if (!backend.name.empty()) flags.push_back("--nnapi_accelerator_name=" + backend.name);
      break;
    case Backend::Kind::kExternal: {
      // As in an app, the builtin kernels run what a plug-in leaves.
      flags.insert(flags.end(),
                   {"--use_xnnpack=false", "--external_delegate_path=" + backend.plugin.path});
      SEATRIAL_ASSIGN(const std::string options, PluginOptions(backend.plugin));
      if (!options.empty()) flags.push_back("--external_delegate_options=" + options);
    }
  }
  return flags;
}

Result<std::vector<std::string>> FlagsFor(const PreparedModel& model, const ModelCall& call) {
  const Signature& signature = model.source->signature;
  SEATRIAL_ASSIGN(const Graph graph, ReadTflite(model.source->file.bytes()));
  std::vector<std::string> flags;
  if (graph.entry_points.size() > 1) flags.push_back("--signature_to_run_for=" + signature.key);
  if (call.shapes.empty()) return flags;

  // The tool goes by position, and wants every input, under its tensor's name.
  const Graph::Subgraph& subgraph = graph.subgraphs[signature.subgraph];
  std::vector<std::string> names;
  std::vector<std::string> shapes;
  for (size_t i = 0; i < signature.inputs.size(); ++i) {
    const std::string& name = subgraph.tensors[subgraph.inputs[i]].spec.name;
    if (signature.inputs[i].shape.empty())
      return BadInput("--shape: benchmark_model cannot set shapes beside the scalar '{}'", name);
    names.push_back(name.empty() || Contains(name, ",") ? Format("input{}", i) : name);
    std::vector<std::string> sizes;
    for (const auto size : signature.inputs[i].shape) sizes.push_back(std::to_string(size));
    shapes.push_back(Join(sizes, ","));
  }
  flags.push_back("--input_layer=" + Join(names, ","));
  flags.push_back("--input_layer_shape=" + Join(shapes, ":"));
  return flags;
}

}  // namespace seatrial
