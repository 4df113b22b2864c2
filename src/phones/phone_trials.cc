#include "phones/phone_trials.h"

#include <algorithm>
#include <deque>
#include <future>

#include "base/text.h"
#include "job/agent.h"
#include "lab/gzip_size.h"
#include "phones/benchmark_tool/drive.h"
#include "phones/phone_visit.h"

namespace seatrial {
namespace {

Result<std::vector<AdbEntry>> ChoosePhones(std::span<const std::string> serials,
                                           const Cancellation* cancellation) {
  SEATRIAL_ASSIGN(const std::vector<AdbEntry> listed, ListAdbDevices(cancellation));
  const bool all = std::ranges::count(serials, "all") > 0;
  if (all && listed.empty())
    return Fail(ErrorCode::kUnavailable, "adb lists no phone; `seatrial devices` says what to do");
  std::vector<AdbEntry> chosen = all ? listed : std::vector<AdbEntry>();
  for (const std::string& serial : serials) {
    if (serial == "all" || std::ranges::count(chosen, serial, &AdbEntry::serial) > 0) continue;
    const auto found = std::ranges::find(listed, serial, &AdbEntry::serial);
    chosen.push_back(found != listed.end() ? *found : AdbEntry{serial});
  }
  return chosen;
}

std::string WhyUnusable(const AdbEntry& entry) {
  if (entry.state.empty())
    return "adb does not list it; `seatrial devices` shows those that it does";
  return Format("its state is {}. {}", entry.state, AdviceFor(entry));
}

Result<Errand> PlanErrand(const TrialJob& job, const PhoneOptions& options,
                          std::span<const PreparedModel> models) {
  Errand errand{job.assignment, models};
  SEATRIAL_ASSIGN(errand.lab, LoadLabFile(options.lab_file));
  errand.assignment.cooling = errand.lab.cooling;
  if (!options.benchmark_tool.empty()) {
    SEATRIAL_TRY(CheckBenchmarkToolCan(job.assignment));
    SEATRIAL_ASSIGN(errand.benchmark_tool,
                    Bundle::Of({{options.benchmark_tool, "benchmark_model"}}));
  }
  errand.journal_folder = Journal::OpenFolder();
  return errand;
}

// By model, then by tier, with the phones that have none last.
std::vector<TrialResult> Gather(const Errand& errand, const std::deque<PhoneVisit>& visits) {
  const std::vector<LabFile::Tier>& tiers = errand.lab.tiers;
  std::vector<const PhoneVisit*> order;
  for (const PhoneVisit& visit : visits) order.push_back(&visit);
  std::ranges::stable_sort(order, {}, [&](const PhoneVisit* visit) {
    return std::ranges::find(tiers, visit->label().tier, &LabFile::Tier::name);
  });
  std::vector<TrialResult> results;
  for (size_t model = 0; model < errand.models.size(); ++model) {
    for (const PhoneVisit* visit : order) {
      if (model < visit->results().size()) results.push_back(visit->results()[model]);
    }
  }
  return results;
}

Result<> AddGzipSizes(std::span<const PreparedModel> models, const Cancellation* cancellation,
                      std::vector<TrialResult>& results) {
  for (const PreparedModel& model : models) {
    SEATRIAL_ASSIGN(const uint64_t bytes, GzipSize(model.source->file.bytes(), cancellation));
    const std::string hash = DescribeModel(model).hash;
    for (TrialResult& result : results) {
      if (result.model.hash == hash) result.model.gzip_bytes = bytes;
    }
  }
  return {};
}

// Keeps every phone's journals for as long as one that was cut short has yet to finish. A phone
// that could never work does not count, or the others' results would be shown again and again.
bool SettleJournals(const Errand& errand, const std::deque<PhoneVisit>& visits,
                    std::span<const AdbEntry> phones) {
  bool is_awaited = false;
  for (const AdbEntry& phone : phones) {
    const Journal mark(errand.journal_folder, Format("cut short {} {}", phone.serial,
                                                     agent::EncodeAssignment(errand.assignment)));
    const auto visit = std::ranges::find(visits, phone.serial,
                                         [](const PhoneVisit& one) { return one.label().serial; });
    if (visit != visits.end() && visit->has_begun())
      visit->was_cut_short() ? mark.Save(mark.Load()) : mark.Remove();
    is_awaited |= mark.IsKept();
  }
  if (!is_awaited) std::ranges::for_each(visits, &PhoneVisit::ForgetJournals);
  return is_awaited;
}

Result<> RunHere(TrialJob job, const PhoneOptions& options, const Cancellation* cancellation,
                 const std::function<void(std::string_view)>& progress, Trials& trials) {
  if (!options.benchmark_tool.empty()) return BadInput("--benchmark-model needs --device");
  if (!options.lab_file.empty()) {
    SEATRIAL_ASSIGN(const LabFile lab, LoadLabFile(options.lab_file));
    job.assignment.cooling = lab.cooling;
  }
  return RunTrialJob(job, cancellation, progress, trials.results);
}

}  // namespace

Result<> RunTrials(const TrialJob& job, const PhoneOptions& options,
                   const Cancellation* cancellation,
                   const std::function<void(std::string_view)>& progress, Trials& trials) {
  if (options.serials.empty()) return RunHere(job, options, cancellation, progress, trials);
  SEATRIAL_ASSIGN(const std::vector<PreparedModel> models, PrepareModels(job.assignment.call));
  SEATRIAL_ASSIGN(const Errand errand, PlanErrand(job, options, models));
  SEATRIAL_ASSIGN(const std::vector<AdbEntry> phones, ChoosePhones(options.serials, cancellation));

  std::deque<PhoneVisit> visits;
  std::vector<std::future<Result<>>> endings;
  for (const AdbEntry& phone : phones) {
    if (phone.state != "device") {
      trials.failures.push_back({{phone.serial}, WhyUnusable(phone)});
      continue;
    }
    const auto say = [&](std::string_view line) { progress(Format("{}: {}", phone.serial, line)); };
    PhoneVisit& visit = visits.emplace_back(errand, Adb(phone.serial, cancellation), say);
    endings.push_back(std::async(std::launch::async, [&visit, say] {
      Result<> ended = visit.Run();
      if (!ended && ended.error().code != ErrorCode::kCancelled) say(ended.error().message);
      return ended;
    }));
  }
  for (size_t i = 0; i < visits.size(); ++i) {
    if (const Result<> ended = endings[i].get(); !ended)
      trials.failures.push_back({visits[i].label(), ended.error().message});
  }
  trials.results = Gather(errand, visits);
  if (cancellation != nullptr && cancellation->requested()) {
    trials.can_resume = true;
    return Fail(ErrorCode::kCancelled, "cancelled");
  }
  trials.can_resume = SettleJournals(errand, visits, phones);
  return job.measure_gzip ? AddGzipSizes(models, cancellation, trials.results) : Result<>();
}

}  // namespace seatrial
