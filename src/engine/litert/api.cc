#include "engine/litert/api.h"

#include "base/shared_library.h"

namespace seatrial::litert {

Result<std::shared_ptr<const Api>> Api::Load(const std::string& folder) {
  const std::string path = folder + "/" + kLibraryName;
  SEATRIAL_ASSIGN(const SharedLibrary library, SharedLibrary::Load(path));

  auto api = std::make_shared<Api>();
  api->folder = folder;
  const char* missing = nullptr;
  const auto need = [&](const char* name, auto& function) {
    if (!library.Find(name, function) && missing == nullptr) missing = name;
  };
  // Releases without this one have other arguments under some of the names below.
  need("LiteRtCreateModelFromFd", api->create_model_from_fd);
  need("LiteRtCreateEnvironment", api->create_environment);
  need("LiteRtDestroyEnvironment", api->destroy_environment);
  need("LiteRtGetNumAccelerators", api->count_accelerators);
  need("LiteRtGetAccelerator", api->get_accelerator);
  need("LiteRtGetAcceleratorHardwareSupport", api->get_accelerator_hardware);
  need("LiteRtCreateModelFromBuffer", api->create_model_from_buffer);
  need("LiteRtDestroyModel", api->destroy_model);
  need("LiteRtGetModelSignature", api->get_signature);
  need("LiteRtGetSignatureInputTensorByIndex", api->get_input_tensor);
  need("LiteRtGetSignatureOutputTensorByIndex", api->get_output_tensor);
  need("LiteRtGetRankedTensorType", api->get_tensor_type);
  need("LiteRtCreateOptions", api->create_options);
  need("LiteRtDestroyOptions", api->destroy_options);
  need("LiteRtSetOptionsHardwareAccelerators", api->set_hardware);
  need("LiteRtCreateOpaqueOptions", api->create_block);
  need("LiteRtAddOpaqueOptions", api->add_block);
  need("LiteRtCreateCompiledModel", api->compile);
  need("LiteRtDestroyCompiledModel", api->destroy_compiled);
  need("LiteRtCompiledModelResizeInputTensor", api->resize_input);
  need("LiteRtGetCompiledModelOutputTensorLayouts", api->get_output_layouts);
  need("LiteRtGetCompiledModelInputBufferRequirements", api->get_input_requirements);
  need("LiteRtGetCompiledModelOutputBufferRequirements", api->get_output_requirements);
  need("LiteRtRunCompiledModel", api->run);
  need("LiteRtCreateTensorBufferFromHostMemory", api->wrap_host_memory);
  need("LiteRtCreateManagedTensorBufferFromRequirements", api->create_buffer);
  need("LiteRtDestroyTensorBuffer", api->destroy_buffer);
  need("LiteRtGetTensorBufferPackedSize", api->get_buffer_size);
  need("LiteRtLockTensorBuffer", api->lock_buffer);
  need("LiteRtUnlockTensorBuffer", api->unlock_buffer);
  need("LiteRtCompiledModelGetProfiler", api->get_profiler);
  need("LiteRtStartProfiler", api->start_profiler);
  need("LiteRtStopProfiler", api->stop_profiler);
  need("LiteRtGetNumProfilerEvents", api->count_profiler_events);
  need("LiteRtGetProfilerEvents", api->get_profiler_events);
  need("LiteRtCreateAccelerator", api->create_accelerator);
  need("LiteRtSetAcceleratorGetName", api->set_name_getter);
  need("LiteRtSetAcceleratorGetVersion", api->set_version_getter);
  need("LiteRtSetAcceleratorGetHardwareSupport", api->set_hardware_getter);
  need("LiteRtSetIsAcceleratorDelegateResponsibleForJitCompilation", api->set_compiles_getter);
  need("LiteRtSetDelegateFunction", api->set_delegate_maker);
  need("LiteRtWrapDelegate", api->wrap_delegate);
  need("LiteRtRegisterAccelerator", api->register_accelerator);
  if (missing != nullptr) {
    return Fail(ErrorCode::kUnavailable, "{} lacks {}; seatrial needs LiteRT 2.1.6 or later", path,
                missing);
  }

  std::ignore =
      library.Find("LiteRtCompiledModelResizeInputTensorNonStrict", api->resize_fixed_input);

  Status (*get_version)(const char**) = nullptr;
  const char* version = nullptr;
  if (library.Find("LiteRtGetRuntimeAbiVersion", get_version) && get_version(&version) == kOk) {
    api->version = version;
  }
  return api;
}

Result<> Check(Status status, std::string_view step) {
  if (status == kOk) return {};
  return Fail(status == kInvalidFlatbuffer ? ErrorCode::kBadInput : ErrorCode::kFailed,
              "{} failed with LiteRT status {}", step, status);
}

}  // namespace seatrial::litert
