#include "selector/subject.h"

#include <fcntl.h>

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "device/identity.h"
#include "model/tflite_reader.h"
#include "trial/backend_search.h"
#include "trial/protocol.h"
#include "verdict/cache_store.h"

namespace seatrial {
namespace {

Result<MappedFile> Map(const ModelFile& file) {
  if (const auto* path = std::get_if<std::string>(&file)) return MappedFile::Open(*path);
  if (const auto* range = std::get_if<FileRange>(&file)) {
    if (range->offset % 4 != 0)
      return BadInput("the model's offset, {}, is not a multiple of 4", range->offset);
    return MappedFile::Map(UniqueFd(::fcntl(range->fd, F_DUPFD_CLOEXEC, 0)), range->offset,
                           range->length);
  }
  return MappedFile::CopyOf(std::get<ByteView>(file));
}

Result<> CheckGolden(const Tensors& tensors, std::span<const TensorSpec> specs,
                     std::string_view role) {
  if (tensors.size() != specs.size()) {
    return BadInput("a golden has {}, and the model {}", Counted(tensors.size(), role),
                    specs.size());
  }
  for (size_t i = 0; i < specs.size(); ++i) {
    const bool size_is_known = std::ranges::count(specs[i].shape, kFreeDimension) == 0;
    if (size_is_known && tensors[i].size() != specs[i].bytes()) {
      return BadInput("a golden has {} bytes for {} '{}', which takes {}", tensors[i].size(), role,
                      specs[i].name, specs[i].bytes());
    }
  }
  return {};
}

class GoldenInputs final : public InputSet {
 public:
  explicit GoldenInputs(std::shared_ptr<const Settings> settings)
      : settings_(std::move(settings)) {}

  size_t size() const override { return settings_->options.probe.goldens.size(); }
  Tensors At(size_t index) const override { return settings_->options.probe.goldens[index].inputs; }
  Tensors AnswerAt(size_t index) const override {
    return settings_->options.probe.goldens[index].outputs;
  }

 private:
  std::shared_ptr<const Settings> settings_;
};

Result<std::shared_ptr<Subject>> Describe(MappedFile file,
                                          std::shared_ptr<const Settings> settings) {
  const Options& options = settings->options;
  SEATRIAL_ASSIGN(const Graph graph, ReadTflite(file.bytes()));
  SEATRIAL_TRY(CheckRunnable(graph));
  SEATRIAL_ASSIGN(Signature signature, FindSignature(graph, options.signature));
  for (const auto& [name, shape] : options.shapes) SEATRIAL_TRY(SetShape(signature, name, shape));
  SEATRIAL_ASSIGN(const auto assumptions, AssumeFreeDimensions(graph, signature));
  for (const std::string& assumption : assumptions) settings->Log(assumption);
  for (const Golden& golden : options.probe.goldens) {
    SEATRIAL_TRY(CheckGolden(golden.inputs, signature.inputs, "input"));
    if (!golden.outputs.empty())
      SEATRIAL_TRY(CheckGolden(golden.outputs, signature.outputs, "output"));
  }
  ModelTraits traits = TraitsOf(graph);
  SEATRIAL_TRY(CheckEngineFor(settings->runtimes, traits));
  auto model =
      std::make_shared<const ModelSource>(ModelSource{std::move(file), std::move(signature)});
  return std::make_shared<Subject>(std::move(settings), std::move(model), std::move(traits));
}

}  // namespace

Result<std::shared_ptr<Subject>> Subject::Load(const ModelFile& file,
                                               std::shared_ptr<const Settings> settings) {
  SEATRIAL_ASSIGN(MappedFile mapped, Map(file));
  Result<std::shared_ptr<Subject>> subject = Describe(std::move(mapped), std::move(settings));
  const auto* path = std::get_if<std::string>(&file);
  return subject || path == nullptr ? std::move(subject) : Within(*path, subject.error());
}

std::shared_ptr<const InputSet> Subject::Goldens() const {
  if (settings_->options.probe.goldens.empty()) return nullptr;
  return std::make_shared<GoldenInputs>(settings_);
}

std::vector<Backend> Subject::Candidates() const {
  return SearchBackends(settings_->requests,
                        ReadSearchSpace(*settings_->platform.system, settings_->runtimes), traits_);
}

Backend Subject::FirstBaseline() const {
  std::optional<Backend> simplest;
  for (Backend request : settings_->requests) {
    if (!request.can_be_baseline()) continue;
    request.precision.reset();
    request.threads = request.threads.value_or(1);
    if (!simplest || request < *simplest) simplest = std::move(request);
  }
  return simplest.value_or(Backend{.threads = 1});
}

bool Subject::MayBeKnown() const {
  const std::string& folder = settings_->options.state_folder;
  return !folder.empty() && Slot::MayExist(folder, model_->file.bytes().size());
}

const Slot& Subject::slot() const {
  const std::lock_guard lock(mutex_);
  if (!slot_) slot_.emplace(settings_->options.state_folder, MakeKey());
  return *slot_;
}

VerdictKey Subject::MakeKey() const {
  std::vector<std::string> request = {model_->signature.key};
  for (const TensorSpec& input : model_->signature.inputs)
    request.push_back(FormatShape(input.shape));
  std::vector<std::string> libraries = LibrariesOf(settings_->runtimes);
  for (const Backend& backend : settings_->requests) {
    request.push_back(ToText(backend));
    if (backend.kind == Backend::Kind::kExternal) libraries.push_back(backend.plugin.path);
  }
  for (const Golden& golden : settings_->options.probe.goldens) {
    for (const Tensors* tensors : {&golden.inputs, &golden.outputs}) {
      for (const Bytes& bytes : *tensors) request.push_back(ContentHash(bytes));
    }
  }
  DeviceIdentity device = ReadIdentity(*settings_->platform.system);
  return {.model_bytes = model_->file.bytes().size(),
          .model = ContentHash(model_->file.bytes()),
          .request = HashOfParts(request),
          .build_fingerprint = std::move(device.build_fingerprint),
          .vendor_fingerprint = std::move(device.vendor_fingerprint),
          .driver = settings_->options.driver_version,
          .runtime = StampLibraries(libraries),
          // The probe's stored progress is laid out as its messages are.
          .version = Format("{}+{}", SEATRIAL_VERSION, protocol::kVersion)};
}

Result<std::unique_ptr<Session>> Subject::OpenSession(const Backend& backend, bool cached,
                                                      Deadlines deadlines) const {
  SessionOptions options = OptionsFor(backend, engine());
  options.stateful = traits_.stateful;
  SEATRIAL_ASSIGN(const auto loaded, LoadEngine(settings_->runtimes, options.engine));
  if (cached) {
    CacheLookup cache = FindCache(slot(), ToText(backend));
    if (cache.damaged && !has_damaged_cache_.exchange(true)) {
      settings_->Log(Format("the cache of {} is damaged, and is not used", ToText(backend)));
    }
    options.cache_folder = std::move(cache.folder);
  }
  auto session = seatrial::OpenSession(loaded, model_, options, deadlines);
  // Another process may have removed the cache since it was checked.
  if (!session && !options.cache_folder.empty() && session.error().code != ErrorCode::kTimedOut) {
    return OpenSession(backend, false, deadlines);
  }
  return session;
}

std::string Subject::RuntimeName() const {
  const auto loaded = LoadEngine(settings_->runtimes, engine());
  return std::string(Trim(Format("{} {}", NameOf(engine()), loaded ? (*loaded)->version() : "")));
}

}  // namespace seatrial
