#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/file_lock.h"
#include "phones/cargo.h"
#include "phones/journal.h"
#include "phones/kit.h"
#include "phones/phone.h"

namespace seatrial {

// What every phone is to do.
struct Errand {
  Assignment assignment;
  std::span<const PreparedModel> models;
  LabFile lab;
  std::optional<Bundle> benchmark_tool;
  std::string journal_folder;
};

// All of one run's work on one phone.
class PhoneVisit {
 public:
  PhoneVisit(const Errand& errand, const Adb& adb, std::function<void(std::string_view)> progress);

  // Ends at the first error, and keeps the results before it.
  Result<> Run();

  const LabPhone& label() const { return phone_.label; }
  // In the order of the errand's models.
  const std::vector<TrialResult>& results() const { return results_; }
  // Whether it got as far as the models, and so knows what became of any earlier attempt.
  bool has_begun() const { return has_begun_; }
  // Whether the phone was lost or the run cancelled, so that a rerun has something to resume.
  bool was_cut_short() const { return was_cut_short_; }
  void ForgetJournals() const;

 private:
  Result<> Reserve();
  Result<> TryModels();
  Result<TrialResult> Try(const PreparedModel& model);
  Result<TrialResult> TryWithAgent(const Cargo& cargo, const Journal& journal,
                                   Journal::Entry& entry);
  Result<TrialResult> TryWithTool(const Cargo& cargo, const PreparedModel& model);
  Result<> Put(std::span<const Bundle> bundles);
  bool IsLost() const;
  void Label(TrialResult& result) const;

  const Errand& errand_;
  std::function<void(std::string_view)> progress_;
  Shelf shelf_;
  Phone phone_;
  Kit kit_;                 // With the benchmark tool, it has only that, as its programs.
  std::string model_name_;  // Of the one in hand.
  std::vector<Journal> journals_;
  std::vector<TrialResult> results_;
  std::optional<FileLock> reservation_;
  bool has_begun_ = false;
  bool has_touched_ = false;
  bool has_skipped_ = false;
  bool was_cut_short_ = false;
};

}  // namespace seatrial
