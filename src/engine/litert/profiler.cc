#include "engine/litert/profiler.h"

#include <map>

#include "base/clock.h"

namespace seatrial::litert {

Result<std::vector<OpTime>> ProfileRuns(const Api& api, Handle compiled, int runs,
                                        const std::function<Result<>()>& run) {
  constexpr std::string_view kStep = "profiling";
  Handle profiler = nullptr;
  SEATRIAL_TRY(Check(api.get_profiler(compiled, &profiler), kStep));

  std::vector<OpTime> times;
  std::map<std::tuple<int, uint64_t, uint64_t, std::string>, size_t> position_of;
  std::vector<ProfilerEvent> events;
  // The profiler's buffer is finite, so it is started, which clears it, for each run.
  for (int i = 0; i < runs; ++i) {
    SEATRIAL_TRY(Check(api.start_profiler(profiler), kStep));
    SEATRIAL_TRY(run());
    SEATRIAL_TRY(Check(api.stop_profiler(profiler), kStep));
    int count = 0;
    SEATRIAL_TRY(Check(api.count_profiler_events(profiler, &count), kStep));
    if (count <= 0) continue;
    events.resize(count);
    SEATRIAL_TRY(Check(api.get_profiler_events(profiler, count, events.data()), kStep));

    for (const ProfilerEvent& event : events) {
      const bool inside_delegate = event.kind == ProfilerEvent::kDelegateOperator ||
                                   event.kind == ProfilerEvent::kDelegateProfiledOperator;
      if (event.kind != ProfilerEvent::kOperator && !inside_delegate) continue;
      const auto [entry, is_new] = position_of.try_emplace(
          {event.kind, event.subgraph, event.node, event.tag}, times.size());
      if (is_new) {
        times.push_back({.op = event.tag,
                         .index = static_cast<int64_t>(event.node),
                         .inside_delegate = inside_delegate,
                         .subgraph = static_cast<int64_t>(event.subgraph),
                         .nested = event.kind == ProfilerEvent::kDelegateOperator});
      }
      ++times[entry->second].calls;
      times[entry->second].mean_ns += static_cast<double>(event.elapsed_us * kMicrosecond) / runs;
    }
  }
  return times;
}

}  // namespace seatrial::litert
