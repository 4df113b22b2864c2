#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "fleet/simulate/population.h"

namespace seatrial {

// One made-up install, living through the window.
class SimulatedInstall {
 public:
  // With `fault`, it takes that update, and is used on the days either side of it.
  SimulatedInstall(const Simulation& simulation, const Population& population,
                   const SimulatedCohort& cohort, const Planted* fault, Random random, Random ids);

  Result<> Live(const std::function<Result<>(const Batch&)>& sink);

  // After Live: whether it ran the GPU before the fault's update, and then showed the fault.
  bool exposed() const { return exposed_; }
  bool affected() const { return exposed_ && affected_; }

 private:
  // Logarithms of one day's medians, in microseconds.
  struct Times {
    double inference = 0;
    double cold_start = 0;
    double control = 0;
  };

  Result<> UseOn(int day, const std::function<Result<>(const Batch&)>& sink);
  void Update(int day);
  void Probe();
  std::string_view DrawFailure();
  Times DrawTimes();
  void Run(const Times& times);
  bool Suffers(SimulatedFault::Kind kind) const { return struck_ && fault_->kind == kind; }
  // What the fault adds to a time of the CPU; of the GPU's inference; of the GPU's cold start.
  double CpuSlowdown() const;
  double GpuSlowdown() const;
  double GpuStartSlowdown() const;
  double Today(double usual);
  Histogram Samples(double median, int count);
  TelemetryRow& Row(bool gpu);

  const Simulation& simulation_;
  const Population& population_;
  const SimulatedCohort& cohort_;
  const Planted* fault_;
  Random random_;
  Random ids_;

  double slowness_ = 0;
  double appetite_ = 0;  // The logarithm of its runs in a batch.
  double activity_ = 0;  // Its chance of being used on a day.
  int second_of_day_ = 0;
  bool chatty_ = false;
  int origin_day_;  // When it updates; past the window if it never does.
  int model_day_;
  int fault_day_;

  Batch batch_;
  std::string model_;
  bool must_probe_ = true;
  bool on_gpu_ = false;
  bool struck_ = false;
  bool exposed_ = false;
  bool affected_ = false;
};

}  // namespace seatrial
