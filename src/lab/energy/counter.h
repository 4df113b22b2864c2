#pragma once

// How fast a coarse counter moves that is updated only now and then. Knows no unit.
//
// What it shows is up to a step short and up to an update old. Just after a change, though, it is
// fresh, and short by no more than was drawn since the update before. So a rate runs from the
// first change of a period to its last.

#include <optional>
#include <span>
#include <vector>

#include "lab/energy/energy.h"

namespace seatrial {

// The counter came to show `value` at some time from `earliest` to `latest`.
struct CounterChange {
  double earliest = 0;
  double latest = 0;
  double value = 0;
  double move = 0;  // From what it showed before.

  double time() const { return (earliest + latest) / 2; }
};

using CounterChanges = std::span<const CounterChange>;

struct CounterGrain {
  double step = 1;  // Every move is a multiple of it.
  double lag = 0;   // The seconds between updates, or more.
  // Updates may go unrecorded for minutes, so that silence is no proof of a still counter.
  bool skips_updates = false;
};

// Those of `changes`, which are in order, that certainly fell within `period`.
CounterChanges During(CounterChanges changes, Period period);

// `load` must have two changes or more.
CounterGrain GrainOf(CounterChanges idle, CounterChanges load);

// The median rate between neighbours, of which there must be a pair.
double TypicalRate(CounterChanges changes);

// In counts a second.
struct CounterRate {
  Estimate mean;
  // The variance between the quarters of the period, beyond what the grain explains.
  double unsteadiness = 0;
};

// For a counter that rises. Nothing if the period is too short for its updates.
std::optional<CounterRate> RateOf(CounterChanges all, Period period, CounterGrain grain);

}  // namespace seatrial
