#include "fleet/server/group_writer.h"

#include <utility>

namespace seatrial {

GroupWriter::GroupWriter(Store& store, StoreTrouble& trouble)
    : store_(store), trouble_(trouble), thread_([this] { Work(); }) {}

GroupWriter::~GroupWriter() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

GroupWriter::Fate GroupWriter::Write(Record record) {
  const size_t readings = record.readings.size();
  const size_t most = readings > Record::kOrdinaryReadings ? kMostWithLarge : kMostReadings;
  std::unique_lock lock(mutex_);
  if (statistics_.waiting >= kMostBatches || waiting_readings_ + readings > most)
    return Fate::kQueueFull;
  next_.records.push_back(std::move(record));
  next_.readings += readings;
  waiting_readings_ += readings;
  ++statistics_.waiting;
  const std::shared_future<Fate> fate = next_.fate;
  lock.unlock();
  wake_.notify_one();
  return fate.get();
}

GroupWriter::Statistics GroupWriter::statistics() const {
  const std::lock_guard lock(mutex_);
  return statistics_;
}

void GroupWriter::Work() {
  while (true) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [this] { return stopping_ || !next_.records.empty(); });
    if (next_.records.empty()) return;
    Group group = std::exchange(next_, {});
    lock.unlock();

    const Nanos start = Now();
    const Fate fate = Append(group);
    const Nanos time = Now() - start;

    lock.lock();
    waiting_readings_ -= group.readings;
    statistics_.waiting -= group.records.size();
    ++statistics_.appends;
    statistics_.append_time += time;
    for (size_t i = 0; i < Statistics::kBounds.size(); ++i)
      statistics_.appends_within[i] += time <= Statistics::kBounds[i] ? 1 : 0;
    lock.unlock();
    group.promise.set_value(fate);
  }
}

GroupWriter::Fate GroupWriter::Append(const Group& group) {
  const Result<> appended = store_.Append(group.records);
  if (appended) return Fate::kStored;
  trouble_.Log(appended.error());
  return Fate::kFailed;
}

}  // namespace seatrial
