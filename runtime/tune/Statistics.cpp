#include "runtime/tune/Statistics.h"
#include <cmath>

using namespace llvm;

namespace hone {

Estimate estimateMedian(std::vector<double> Samples) {
  sort(Samples);
  // The number of samples below the true median is binomial, with mean N / 2
  // and standard deviation sqrt(N) / 2.
  constexpr double Z99 = 2.576;
  size_t N = Samples.size();
  size_t Outside = std::max(0.0, (N - Z99 * std::sqrt(N)) / 2 - 0.5);
  return {(Samples[(N - 1) / 2] + Samples[N / 2]) / 2, Samples[Outside],
          Samples[N - 1 - Outside]};
}

Estimate pairedRatio(ArrayRef<double> A, ArrayRef<double> B) {
  std::vector<double> Ratios;
  for (auto [X, Y] : zip_equal(A, B))
    Ratios.push_back(X / Y);
  return estimateMedian(std::move(Ratios));
}

Estimate independentRatio(const Estimate &A, const Estimate &B) {
  // Independent errors add in quadrature, here on a logarithmic scale.
  auto Factor = [](double X, double Y) {
    return std::exp(std::hypot(std::log(X), std::log(Y)));
  };
  double Ratio = A.Median / B.Median;
  return {Ratio, Ratio / Factor(A.Median / A.Low, B.High / B.Median),
          Ratio * Factor(A.High / A.Median, B.Median / B.Low)};
}

Verdict judge(ArrayRef<double> Times, ArrayRef<double> Reference) {
  constexpr double Margin = 0.01;
  if (exceeds(pairedRatio(Reference, Times), Margin))
    return Verdict::Faster;
  return exceeds(pairedRatio(Times, Reference), Margin) ? Verdict::Slower
                                                        : Verdict::Equal;
}

} // namespace hone
