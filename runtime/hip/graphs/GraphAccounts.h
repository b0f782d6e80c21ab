// Counts and times the launches of one graph, and books them to its kernels.
// HIP can time only a whole launch.

#ifndef HONE_RUNTIME_HIP_GRAPHS_GRAPHACCOUNTS_H
#define HONE_RUNTIME_HIP_GRAPHS_GRAPHACCOUNTS_H

#include "runtime/hip/graphs/GraphPlan.h"
#include "runtime/hip/graphs/GraphTrial.h"

namespace hone {

/// Used under its graph's lock.
class GraphAccounts {
public:
  GraphAccounts(Runtime &Hone, int Device) : Hone(Hone), Device(Device) {}
  ~GraphAccounts();

  /// The next launches follow \p Plan.
  void switchTo(GraphPlan::Shared Plan);
  bool isSampleDue() const { return Samples->isDue(); }
  /// For a launch that is not timed or traced.
  void count() {
    ++Unbooked;
    Samples->count();
  }
  /// Counts a launch, and gives the events to time it with: those of a trial's
  /// \p Turn, or else new ones if \p MaySample and a sample is due.
  std::optional<GraphTrial::Turn> begin(std::optional<GraphTrial::Turn> Turn,
                                        hipStream_t Stream, bool MaySample);
  /// Adds all launches and times so far to those of the kernels.
  void flush();

private:
  /// Launches without variants, and with some. The timer's callbacks share it.
  struct Times {
    Sampler Plain, Specialized;
  };

  void bookLaunches();
  void bookTime();
  std::optional<DeviceTime> totalTime(double Speedup) const;

  Runtime &Hone;
  const int Device;
  const std::shared_ptr<Times> Timed = std::make_shared<Times>();
  Sampler *Samples = &Timed->Plain;
  /// The plan that runs now, and the last one that had variants.
  GraphPlan::Shared Running, Fastest;
  uint64_t Unbooked = 0;
  DeviceTime Booked;
};

} // namespace hone

#endif
