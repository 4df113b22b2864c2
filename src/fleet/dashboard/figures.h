#pragma once

// The numbers behind the charts, from four queries whatever the fleet's size.

#include <map>
#include <string>
#include <vector>

#include "fleet/dashboard/view.h"
#include "fleet/store/store.h"

namespace seatrial {

// A batch counts once for each backend on which it ran a model.
using BatchesBy = std::map<std::string, uint64_t>;

// The most batches first.
std::vector<std::string> Ranked(const BatchesBy& batches);
uint64_t Total(const BatchesBy& batches);

// What the window holds of real data, or of simulated data.
struct Catalog {
  BatchesBy models;                           // By their busiest stage.
  std::map<std::string, BatchesBy> stages;    // By model.
  std::map<std::string, BatchesBy> backends;  // By model.
};
struct Catalogs {
  Catalog real;
  Catalog simulated;
};
Result<Catalogs> ReadCatalogs(Store& store, const View& view);

// One backend on some phones.
struct Timings {
  uint64_t batches = 0;
  Histogram latency;
  // For each day of the window; NaN without a batch.
  std::vector<double> daily_batches;
  std::vector<double> daily_medians;
};

struct Group {
  std::string value;  // Of the view's facet.
  BatchesBy backends;
  std::map<std::string, Timings> timings;  // Of the charted backends that ran.
};

struct Figures {
  static constexpr size_t kMostGroups = 11;

  // Those that are charted, in the order of their colours.
  std::vector<std::string> backends;
  Group all;
  std::vector<double> daily_other_batches;  // On the backends that are not.
  std::vector<Group> groups;
  BatchesBy left_out;  // The other groups.
  bool cut = false;    // A query reached its limit, so the rarest combinations are not counted.
};

// For the view's model and stage, which must be settled.
Result<Figures> ReadFigures(Store& store, const View& view, const Catalog& catalog);

// NaN for an empty histogram.
double QuantileOf(const Histogram& histogram, double share);

}  // namespace seatrial
