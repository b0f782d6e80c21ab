// Medians and their confidence intervals. Kernel times have a hard floor and a
// long tail, so nothing here assumes a distribution.

#ifndef HONE_RUNTIME_TUNE_STATISTICS_H
#define HONE_RUNTIME_TUNE_STATISTICS_H

#include "jit/model/Json.h"

namespace hone {

/// A positive quantity with its 99% confidence interval.
struct Estimate {
  double Median = 0, Low = 0, High = 0;

  /// The interval's half width, as a fraction of the median.
  double spread() const { return (High - Low) / 2 / Median; }

  static void members(auto &Self, auto &&Visit) {
    Visit("median", Self.Median);
    Visit("low", Self.Low);
    Visit("high", Self.High);
  }
};

/// With fewer than 8 samples the interval is their range, and less sure.
Estimate estimateMedian(std::vector<double> Samples);

/// The median of A[i] / B[i]. What slowed both runs of a round cancels.
Estimate pairedRatio(llvm::ArrayRef<double> A, llvm::ArrayRef<double> B);

/// A / B for times that were measured apart.
Estimate independentRatio(const Estimate &A, const Estimate &B);

/// Whether a ratio is surely above 1, and by more than the fraction \p Margin.
inline bool exceeds(const Estimate &Ratio, double Margin) {
  return Ratio.Low > 1 && Ratio.Median > 1 + Margin;
}

enum class Verdict : uint8_t { Equal, Faster, Slower };
inline auto enumNames(Verdict) {
  return std::array{"equal", "faster", "slower"};
}

/// Judges \p Times against \p Reference, from the same rounds. A difference of
/// up to 1% counts as none.
Verdict judge(llvm::ArrayRef<double> Times, llvm::ArrayRef<double> Reference);

} // namespace hone

#endif
