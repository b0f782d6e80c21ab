// Compares timings with those of an earlier build, shape by shape.

#ifndef HONE_RUNTIME_TUNE_BASELINE_H
#define HONE_RUNTIME_TUNE_BASELINE_H

#include "runtime/tune/Bench.h"

namespace hone {

/// What two launches of a kernel do not have in common, in words.
struct ShapeDifference {
  std::vector<std::string> Before, Now;

  bool isEmpty() const { return Before.empty() && Now.empty(); }
};

/// A value counts only if both builds know it.
ShapeDifference compareShapes(const LaunchTimings &Baseline,
                              const LaunchTimings &Now);

/// The launches in \p Now of the kernel of \p Baseline: those with its symbol,
/// or else, since parameters may change their types, with its name.
std::vector<const LaunchTimings *>
launchesOfKernel(const LaunchTimings &Baseline,
                 llvm::ArrayRef<LaunchTimings> Now);

/// For each launch of \p Baseline, one of \p Now with its kernel and shape, or
/// null. None is given twice.
std::vector<const LaunchTimings *>
matchByShape(llvm::ArrayRef<LaunchTimings> Baseline,
             llvm::ArrayRef<LaunchTimings> Now);

/// One line for each version that is slower than in \p Baseline by more than
/// the fraction \p Threshold. A variant that is gone is judged by the version
/// that now runs in its place. Fails if the two cannot be compared.
llvm::Expected<std::vector<std::string>>
findRegressions(const LaunchTimings &Baseline, const LaunchTimings &Now,
                double Threshold);

} // namespace hone

#endif
