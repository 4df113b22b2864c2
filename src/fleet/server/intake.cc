#include "fleet/server/intake.h"

#include "base/text.h"
#include "fleet/server/prometheus.h"
#include "http/gzip.h"
#include "http/server.h"
#include "telemetry/spool.h"

namespace seatrial {

Intake::Intake(Store& store, IntakeOptions options, Surroundings surroundings,
               StoreTrouble& trouble)
    : store_(store),
      options_(std::move(options)),
      surroundings_(std::move(surroundings)),
      quotas_(options_.quotas),
      writer_(store, trouble) {}

HttpResponse Intake::Post(const HttpRequest& request) {
  const Nanos now = surroundings_.now();
  const Quotas::Place place = quotas_.PlaceOf(SourceOf(request, options_.source_header));
  if (const std::optional<Overdraft> overdraft = quotas_.AdmitBatch(place, now))
    return Refuse(*overdraft);
  tl::expected<Record, HttpResponse> record = Read(request);
  if (!record) return std::move(record).error();
  quotas_.ChargeReadings(place, *record, now);
  const auto claim = quotas_.ClaimKeys(place, *record, now);
  if (!claim) return Refuse(claim.error());

  const GroupWriter::Fate fate = writer_.Write(std::move(*record));
  quotas_.Settle(*claim, /*reached_store=*/fate != GroupWriter::Fate::kQueueFull);
  if (fate == GroupWriter::Fate::kStored) return Counting(Outcome::kStored, {.status = 204});
  if (fate == GroupWriter::Fate::kQueueFull)
    return Counting(Outcome::kQueueFull, Later(503, kSecond, "the database is behind"));
  return Counting(Outcome::kFailed, StoreTrouble::Response());
}

tl::expected<Record, HttpResponse> Intake::Read(const HttpRequest& request) {
  const auto never = [this](Outcome outcome, int status, std::string_view reason) {
    return tl::unexpected(Counting(outcome, TextResponse(status, reason)));
  };
  const auto header = request.headers.find("content-encoding");
  const std::string encoding =
      header == request.headers.end() ? "identity" : LowerCase(header->second);
  if (encoding != "identity" && encoding != "gzip")
    return never(Outcome::kUnknownEncoding, 415, "Content-Encoding must be gzip, or absent");

  std::string_view json = request.body;
  Result<std::string> inflated;
  if (encoding == "gzip" && json.size() <= Spool::kMaxBatchBytes) {
    inflated = Gunzip(json, Spool::kMaxBatchBytes);
    if (!inflated && inflated.error().code != ErrorCode::kBadInput)
      return tl::unexpected(Counting(Outcome::kFailed, Later(503, kSecond, "out of memory")));
    if (!inflated) return never(Outcome::kMalformed, 400, inflated.error().message);
    json = *inflated;
  }
  if (json.size() > Spool::kMaxBatchBytes) {
    return never(Outcome::kTooLarge, 413,
                 Format("a batch is at most {} bytes", Spool::kMaxBatchBytes));
  }

  const std::optional<Batch> batch = DecodeBatch(json);
  if (!batch) return never(Outcome::kMalformed, 400, "the body is not seatrial.telemetry/1 JSON");
  Result<Record> record = Digest(*batch);
  if (!record) return never(Outcome::kInvalid, 422, record.error().message);
  const int64_t age = surroundings_.wall_seconds() - record->opened;
  if (age < -kSecondsInDay)
    return never(Outcome::kMistimed, 422, "opened is more than a day in the future");
  // The store may have forgotten its id, and would count it again.
  if (age > options_.retention_days * kSecondsInDay) {
    return never(Outcome::kMistimed, 422,
                 Format("opened is more than {} ago", Counted(options_.retention_days, "day")));
  }
  return std::move(*record);
}

HttpResponse Intake::Counting(Outcome outcome, HttpResponse response) {
  counts_[static_cast<size_t>(outcome)].fetch_add(1, std::memory_order_relaxed);
  return response;
}

HttpResponse Intake::Refuse(const Overdraft& overdraft) {
  constexpr std::array<std::string_view, 4> kReasons = {
      "this source has sent too many batches", "the server is at its limit of batches a second",
      "this source has sent too many new keys", "the server is at its limit of keys"};
  const auto quota = static_cast<size_t>(overdraft.quota);
  return Counting(static_cast<Outcome>(static_cast<size_t>(Outcome::kSourceRate) + quota),
                  Later(429, overdraft.wait, kReasons[quota]));
}

Result<> Intake::Expire() {
  // For a batch that was accepted a moment ago, perhaps by a server whose clock is behind.
  constexpr int64_t kMargin = 3600;
  return store_.ExpireBefore(DayOf(surroundings_.wall_seconds() - kMargin) -
                             options_.retention_days);
}

Result<> Intake::ReloadKeys() {
  return quotas_.ReloadKeys([this]() -> Result<std::unordered_set<KeyId>> {
    SEATRIAL_ASSIGN(const auto keys, store_.Keys());
    std::unordered_set<KeyId> ids(keys.size());
    for (const auto& [id, key] : keys) ids.insert(id);
    return ids;
  });
}

std::string Intake::Metrics() const {
  constexpr std::array<std::string_view, kOutcomes> kNames = {
      "stored", "malformed",   "too_large", "unknown_encoding", "invalid", "mistimed", "queue_full",
      "failed", "source_rate", "rate",      "source_keys",      "max_keys"};
  std::string text = MetricHead("seatrial_batches_total", "counter", "Batches posted, by outcome.");
  for (size_t i = 0; i < kOutcomes; ++i)
    text += Format("seatrial_batches_total{{outcome=\"{}\"}} {}\n", kNames[i], counts_[i].load());

  const GroupWriter::Statistics writer = writer_.statistics();
  text += Gauge("seatrial_keys", "Distinct keys in the database.", quotas_.keys());
  text += Gauge("seatrial_keys_limit", "The value of --max-keys.", quotas_.limits().max_keys);
  text += Gauge("seatrial_queued_batches", "Batches that wait to be stored.", writer.waiting);

  const auto seconds = [](Nanos time) { return static_cast<double>(time) / kSecond; };
  constexpr std::string_view kAppend = "seatrial_append_seconds";
  text += MetricHead(kAppend, "histogram", "Time to store one group of batches.");
  for (size_t i = 0; i < writer.appends_within.size(); ++i) {
    text += Format("{}_bucket{{le=\"{}\"}} {}\n", kAppend,
                   seconds(GroupWriter::Statistics::kBounds[i]), writer.appends_within[i]);
  }
  return text + Format("{0}_bucket{{le=\"+Inf\"}} {1}\n{0}_sum {2}\n{0}_count {1}\n", kAppend,
                       writer.appends, seconds(writer.append_time));
}

}  // namespace seatrial
