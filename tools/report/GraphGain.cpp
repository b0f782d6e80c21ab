// The report has only counts and sampled times, so that a hit does no more work
// for this. Kernels that are launched equally often are taken to be one
// sequence, which ends where the host waits.

#include "tools/report/GraphGain.h"
#include "tools/report/Text.h"
#include "tools/report/Units.h"

using namespace llvm;

namespace hone {

std::optional<GraphGain> GraphGain::estimate(const Report &Run) {
  // What a GPU takes for a launch that does nothing.
  constexpr double LaunchUs = 1.5;
  constexpr double ShortUs = 10 * LaunchUs, LeastShare = 0.1;
  // One kernel that is launched on end could be captured this many at a time.
  constexpr uint64_t LeastRepeats = 50, UsualSequence = 8;

  GraphGain Gain;
  uint64_t Repeats = UINT64_MAX;
  double FixedUs = 0;
  for (const KernelReport &Kernel : Run.Kernels) {
    // Only a kernel with a snapshot can be fused.
    if (!Kernel.Time || Kernel.Snapshot.empty() ||
        Kernel.StreamLaunches < LeastRepeats)
      continue;
    double Us = Kernel.Time->ActualUs / Kernel.Launches;
    if (!(Us <= ShortUs))
      continue;
    ++Gain.Kernels;
    Gain.Launches += Kernel.StreamLaunches;
    Gain.Us += Us * Kernel.StreamLaunches;
    FixedUs += std::min(Us, LaunchUs) * Kernel.StreamLaunches;
    Repeats = std::min(Repeats, Kernel.StreamLaunches);
  }
  if (!Gain.Kernels || !Run.Time)
    return std::nullopt;
  uint64_t Graphs =
      std::max({Gain.Kernels > 1 ? Repeats : Repeats / UsualSequence,
                Run.Synchronizations, uint64_t(1)});
  Gain.Sequence = divideNearest(Gain.Launches, Graphs);
  if (Gain.Sequence < 2)
    return std::nullopt;
  Gain.SavedUs = FixedUs * (1 - double(Graphs) / Gain.Launches);
  if (Gain.SavedUs < LeastShare * Run.Time->ActualUs)
    return std::nullopt;
  return Gain;
}

std::string GraphGain::describe() const {
  Scale Time = Scale::forTimes({Us, SavedUs});
  return formatv(
      "{0} short launches of {1} took {2}; captured {3} at a time as "
      "a HIP graph, which Hone can fuse, they would take an estimated {4} less",
      Launches, countOf(Kernels, "kernel", "kernels"), Time(Us), Sequence,
      Time(SavedUs));
}

} // namespace hone
