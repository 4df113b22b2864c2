#include "fleet/simulate/simulate_job.h"

#include <fcntl.h>
#include <poll.h>

#include <algorithm>
#include <fstream>
#include <memory>
#include <utility>

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "fleet/client.h"
#include "fleet/store/store.h"

namespace seatrial {
namespace {

using Say = std::function<void(std::string_view)>;

Failure Interrupted() { return Fail(ErrorCode::kCancelled, "interrupted"); }

// Takes encoded batches.
class Outlet {
 public:
  virtual ~Outlet() = default;
  virtual Result<> Take(const std::string& batch) = 0;
  virtual Result<> Flush() { return {}; }
};

class FileOutlet final : public Outlet {
 public:
  static Result<std::unique_ptr<Outlet>> Open(const std::string& path) {
    // As when --out is typed for --db.
    const FileInfo old = InfoOf(path).value_or(FileInfo());
    if (old.regular && old.size > 0 && std::ifstream(path).peek() != '{') {
      return BadInput("{}: would overwrite a file that does not hold batches", path);
    }
    auto outlet = std::make_unique<FileOutlet>();
    outlet->path_ = path;
    outlet->fd_ = UniqueFd(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (outlet->fd_.get() < 0) return FailWithErrno(ErrorCode::kBadInput, path);
    return outlet;
  }

  Result<> Take(const std::string& batch) override {
    lines_.append(batch).push_back('\n');
    return lines_.size() < kBufferBytes ? Result<>() : Flush();
  }

  Result<> Flush() override {
    const Result<> written = WriteAll(fd_.get(), lines_);
    lines_.clear();
    return written ? written : Within(path_, written.error());
  }

 private:
  static constexpr size_t kBufferBytes = 1 << 16;

  std::string path_;
  UniqueFd fd_;
  std::string lines_;
};

// Does what a server does with a batch.
class StoreOutlet final : public Outlet {
 public:
  explicit StoreOutlet(std::unique_ptr<Store> store) : store_(std::move(store)) {}

  Result<> Take(const std::string& batch) override {
    const std::optional<Batch> decoded = DecodeBatch(batch);
    if (!decoded) return Fail(ErrorCode::kFailed, "a simulated batch cannot be decoded");
    SEATRIAL_ASSIGN(Record record, Digest(*decoded));
    records_.push_back(std::move(record));
    return records_.size() < kSpan ? Result<>() : Flush();
  }

  Result<> Flush() override {
    if (!records_.empty()) SEATRIAL_TRY(store_->Append(records_));
    records_.clear();
    return {};
  }

 private:
  static constexpr size_t kSpan = 5000;

  std::unique_ptr<Store> store_;
  std::vector<Record> records_;
};

class ServerOutlet final : public Outlet {
 public:
  ServerOutlet(FleetClient client, const Cancellation& cancellation, Say say)
      : client_(std::move(client)), cancellation_(cancellation), say_(std::move(say)) {}

  Result<> Take(const std::string& batch) override {
    for (int retries = 0;; ++retries) {
      Result<> sent = client_.Upload(batch);
      if (sent) reached_ = true;
      if (sent || sent.error().code == ErrorCode::kBadInput) return sent;
      if (retries == (reached_ ? kMostRetries : kMostRetriesAtFirst)) {
        return Within(Format("gave up after {} tries", retries + 1), sent.error());
      }
      const Nanos asked = client_.retry_after();
      if (asked > kLongestWait)
        return Within(Format("gave up when asked to wait {} s", asked / kSecond), sent.error());
      if (!std::exchange(said_, true)) say_("Waiting to try again: " + sent.error().message);
      pollfd wake{.fd = cancellation_.fd(), .events = POLLIN};
      ::poll(&wake, 1, std::max(kFirstWaitMs << retries, static_cast<int>(asked / kMillisecond)));
      if (cancellation_.requested()) return Interrupted();
    }
  }

 private:
  static constexpr int kFirstWaitMs = 125;
  static constexpr Nanos kLongestWait = 60 * kSecond;
  static constexpr int kMostRetries = 9;  // About a minute, unless the server asks for more.
  // Two seconds: a server that has taken nothing yet is more likely absent than busy.
  static constexpr int kMostRetriesAtFirst = 4;

  FleetClient client_;
  const Cancellation& cancellation_;
  Say say_;
  bool reached_ = false;
  bool said_ = false;
};

Result<std::unique_ptr<Outlet>> OpenOutlet(const Destination& destination,
                                           const Cancellation& cancellation, const Say& say) {
  if (destination.kind == Destination::Kind::kStore) {
    SEATRIAL_ASSIGN(auto store, OpenStore(destination.location, IfMissing::kCreate));
    return std::make_unique<StoreOutlet>(std::move(store));
  }
  if (destination.kind == Destination::Kind::kServer) {
    SEATRIAL_ASSIGN(FleetClient client, FleetClient::For(destination.location));
    return std::make_unique<ServerOutlet>(std::move(client), cancellation, say);
  }
  return FileOutlet::Open(destination.location);
}

}  // namespace

Result<SimulationResult> RunSimulateJob(const Simulation& simulation,
                                        const Destination& destination,
                                        const Cancellation& cancellation, const Say& say) {
  SimulationResult result;
  std::unique_ptr<Outlet> outlet;
  std::string install;
  const auto deliver = [&](const Batch& batch) -> Result<> {
    if (cancellation.requested()) return Interrupted();
    if (!outlet) {
      SEATRIAL_ASSIGN(outlet, OpenOutlet(destination, cancellation, say));
    }
    if (std::exchange(install, batch.install) != batch.install) ++result.installs;
    ++result.batches;
    return outlet->Take(EncodeBatch(batch));
  };
  SEATRIAL_ASSIGN(result.planted, Simulate(simulation, deliver));
  if (outlet) SEATRIAL_TRY(outlet->Flush());
  return result;
}

}  // namespace seatrial
