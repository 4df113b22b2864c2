#include <algorithm>
#include <functional>
#include <map>

#include "base/text.h"
#include "fleet/dashboard/parts.h"
#include "policy/envelope.h"
#include "render/chart.h"

namespace seatrial {
namespace {

// The published version first and in the first colour; then the commonest, newest first. Devices
// can claim any version, so the rest are pooled.
std::vector<Series> DailyVersions(const View& view, std::span<const Reach> reach,
                                  int64_t published) {
  std::map<int64_t, uint64_t> totals;
  for (const Reach& one : reach) totals[one.policy] += one.batches;
  std::vector<int64_t> versions;
  for (const auto& [version, batches] : totals) {
    if (version != 0 && version != published) versions.push_back(version);
  }
  std::ranges::stable_sort(versions, std::greater(),
                           [&](int64_t version) { return totals[version]; });
  const bool pooled = versions.size() > kColours - 2;
  if (pooled) versions.resize(kColours - 2);
  std::ranges::sort(versions, std::greater());

  std::vector<Series> series;
  for (const int64_t version : versions)
    series.push_back({Format("version {}", version), series.size() + 1});
  if (published != 0) {
    versions.insert(versions.begin(), published);
    series.insert(series.begin(), {Format("version {} (published)", published), 0});
  }
  if (pooled) series.push_back({"other versions", kColours - 1});
  if (totals.contains(0)) series.push_back({"no policy", kGrey});
  for (Series& one : series) one.values.resize(view.days());
  for (const Reach& one : reach) {
    const size_t place = one.policy == 0
                             ? series.size() - 1
                             : std::ranges::find(versions, one.policy) - versions.begin();
    series[place].values[one.day - view.first_day()] += static_cast<double>(one.batches);
  }
  return series;
}

Html Expiry(int64_t expires, int64_t now) {
  const std::string date = FormatTime(expires, "%Y-%m-%d");
  if (expires < now) {
    return Markup(R"(<dt>Expired</dt><dd class="bad">{}: its denies hold, its allows do not</dd>)",
                  date);
  }
  const int64_t days = (expires - now) / kSecondsInDay;
  return Markup("<dt>Expires</dt><dd>{}, {}</dd>", date,
                days == 0 ? "within a day" : "in " + Several(days, "day"));
}

// Of the last day that has batches.
Html Adoption(std::span<const Reach> reach, int64_t published) {
  if (reach.empty()) return {};
  const int64_t day = std::ranges::max(reach, {}, &Reach::day).day;
  uint64_t all = 0;
  uint64_t current = 0;
  for (const Reach& one : reach) {
    if (one.day != day) continue;
    all += one.batches;
    if (one.policy == published) current += one.batches;
  }
  return Markup("<dt>Reach</dt><dd><b>{}</b> of {} on {}</dd>",
                FormatShare(static_cast<double>(current) / static_cast<double>(all)),
                Several(all, "batch"), FormatTime(day * kSecondsInDay, "%b %d"));
}

Html Published(const View& view, std::span<const Reach> reach, const PublishedPolicy& published) {
  Html facts = Markup("<dt>Published</dt><dd>version {}</dd>{}", published.version,
                      Adoption(reach, published.version));
  const Result<SignedPolicy> opened = PeekIntoEnvelope(published.text);
  if (!opened)
    return facts.Add(R"(<dt>Unreadable</dt><dd class="bad">{}</dd>)", opened.error().message);
  const Policy& policy = opened->policy;
  const size_t denies = std::ranges::count(policy.rules, Effect::kDeny, &Rule::effect);
  facts.Add("<dt>Rules</dt><dd>{} deny, {} allow</dd>", denies, policy.rules.size() - denies);
  return facts += Expiry(policy.expires, view.now());
}

}  // namespace

Html PolicySection(const View& view, std::span<const Reach> reach,
                   const std::optional<PublishedPolicy>& published) {
  std::vector<Reach> shown;
  for (const Reach& one : reach) {
    const bool in_window = one.day >= view.first_day() && one.day <= DayOf(view.now());
    if (in_window && one.simulated == view.simulated()) shown.push_back(one);
  }
  Html body = Markup("<dl>{}</dl>", published ? Published(view, shown, *published)
                                              : Markup("<dt>Published</dt><dd>no policy yet</dd>"));
  if (!shown.empty()) {
    const std::vector<Series> series =
        DailyVersions(view, shown, published ? published->version : 0);
    body.Add("<figure>{}{}</figure>", Legend(series), ShareColumns(DayLabels(view), series));
  }
  return Section(view, "policy", "Policy spread",
                 "Share of each day's batches by the version in force, over all models and phones.",
                 Markup(R"(<div class="card pad split">{}</div>)", body));
}

}  // namespace seatrial
