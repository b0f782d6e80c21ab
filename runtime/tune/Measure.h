// How often, and in which order, competing kernels are timed.

#ifndef HONE_RUNTIME_TUNE_MEASURE_H
#define HONE_RUNTIME_TUNE_MEASURE_H

#include "runtime/tune/Statistics.h"

namespace hone {

/// Seconds on a steady clock.
double secondsNow();

/// A round runs each contender once.
struct MeasurePlan {
  /// A GPU needs a while under load to raise its clocks.
  double WarmUpSeconds = 0.1;
  unsigned MinRounds = 10, MaxRounds = 10'000;
  /// Rounds past MinRounds end once each Estimate::spread is below Precision,
  /// or after MaxSeconds.
  double Precision = 0.005, MaxSeconds = 5;
};

/// For each contender, one time a round.
using Samples = std::vector<std::vector<double>>;

/// Warms up, then times \p Count contenders in turn. Each round starts with the
/// next one, so none always runs in the wake of the same other.
llvm::Expected<Samples>
measure(size_t Count, llvm::function_ref<llvm::Expected<double>(size_t)> Time,
        const MeasurePlan &Plan, llvm::function_ref<double()> Now = secondsNow);

} // namespace hone

#endif
