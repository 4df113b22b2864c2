#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

#include "engine/owned_thread_session.h"
#include "model/graph.h"
#include "selector/settings.h"
#include "trial/input_set.h"
#include "verdict/slot.h"

namespace seatrial {

// One model as an app asked for it: what is run, probed and remembered. Thread-safe.
class Subject {
 public:
  static Result<std::shared_ptr<Subject>> Load(const ModelFile& file,
                                               std::shared_ptr<const Settings> settings);

  Subject(std::shared_ptr<const Settings> settings, std::shared_ptr<const ModelSource> model,
          ModelTraits traits)
      : settings_(std::move(settings)), model_(std::move(model)), traits_(std::move(traits)) {}

  const Settings& settings() const { return *settings_; }
  const std::shared_ptr<const ModelSource>& model() const { return model_; }
  const ModelTraits& traits() const { return traits_; }
  EngineKind engine() const { return DefaultEngine(settings_->runtimes, traits_); }
  // Null without goldens.
  std::shared_ptr<const InputSet> Goldens() const;

  // The backends on offer, with every key that the app left out searched. Simplest first.
  std::vector<Backend> Candidates() const;
  // What runs until something is measured: the simplest CPU backend on offer.
  Backend FirstBaseline() const;

  // Whether anything may be stored about it. Unlike `slot`, this never reads the model.
  bool MayBeKnown() const;
  // The first call hashes the model.
  const Slot& slot() const;

  // With the backend's cache, if `cached` and there is a sound one.
  Result<std::unique_ptr<Session>> OpenSession(const Backend& backend, bool cached,
                                               Deadlines deadlines = {}) const;
  bool has_damaged_cache() const { return has_damaged_cache_; }
  // Such as "litert 1.7.0".
  std::string RuntimeName() const;

 private:
  VerdictKey MakeKey() const;

  std::shared_ptr<const Settings> settings_;
  std::shared_ptr<const ModelSource> model_;
  ModelTraits traits_;
  mutable std::atomic<bool> has_damaged_cache_ = false;
  mutable std::mutex mutex_;
  mutable std::optional<Slot> slot_;
};

}  // namespace seatrial
