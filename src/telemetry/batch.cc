#include "telemetry/batch.h"

#include <algorithm>
#include <tuple>

#include <nlohmann/json.hpp>

namespace seatrial {

constexpr std::string_view kFormat = "seatrial.telemetry/1";

void to_json(nlohmann::json& json, const Histogram& histogram) { json = histogram.buckets(); }

void from_json(const nlohmann::json& json, Histogram& histogram) {
  for (const auto& bucket : json)
    histogram.AddToBucket(bucket.at(0).get<int>(), bucket.at(1).get<uint64_t>());
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Origin, soc, manufacturer, device, api, fingerprint,
                                                driver, seatrial, policy, simulated)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TelemetryRow, model, name, runtime, backend, counts,
                                                timings_us, variant)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Batch, id, install, opened, origin, rows)

namespace {

void DropUnknowns(nlohmann::json& object) {
  std::erase_if(object.get_ref<nlohmann::json::object_t&>(), [](const auto& field) {
    const nlohmann::json& value = field.second;
    return value.empty() || value == 0 || value == false ||
           (value.is_string() && value.get_ref<const std::string&>().empty());
  });
}

// Every number of ours is whole, and converting a huge fraction to one is undefined. As null, it is
// an error in a field that we read, and no matter in any other.
void NullFractions(nlohmann::json& json, int depth) {  // NOLINT(misc-no-recursion): it is bounded.
  constexpr int kDeepestField = 6;
  if (json.is_number_float()) json = nullptr;
  if (!json.is_structured() || depth == kDeepestField) return;
  for (nlohmann::json& child : json) NullFractions(child, depth + 1);
}

}  // namespace

void MergeRow(std::vector<TelemetryRow>& rows, const TelemetryRow& row) {
  const auto key = [](const TelemetryRow& r) {
    return std::tie(r.model, r.name, r.runtime, r.backend, r.variant);
  };
  const auto twin = std::ranges::find(rows, key(row), key);
  if (twin == rows.end()) {
    rows.push_back(row);
    return;
  }
  for (const auto& [event, count] : row.counts) twin->counts[event] += count;
  for (const auto& [stage, histogram] : row.timings_us) twin->timings_us[stage].Merge(histogram);
}

std::string EncodeBatch(const Batch& batch) {
  nlohmann::json json = batch;
  json["format"] = kFormat;
  DropUnknowns(json["origin"]);
  for (nlohmann::json& row : json["rows"]) DropUnknowns(row);
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::optional<Batch> DecodeBatch(std::string_view json) {
  try {
    nlohmann::json parsed = nlohmann::json::parse(json);
    NullFractions(parsed, 0);
    if (parsed.at("format").get<std::string>() != kFormat) return std::nullopt;
    return parsed.get<Batch>();
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace seatrial
