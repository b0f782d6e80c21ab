#include "runtime/tune/Baseline.h"
#include "jit/model/FactWords.h"
#include "jit/model/Support.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace llvm;

namespace hone {

ShapeDifference compareShapes(const LaunchTimings &Baseline,
                              const LaunchTimings &Now) {
  ShapeDifference Found;
  // The facts have each value, whether or not it mattered to that build.
  for (const ShapeValue &One : Now.Values)
    for (StringRef Fact : Baseline.Facts)
      if (Fact.consume_front(One.Field + "=") && Fact != One.Value) {
        Found.Before.push_back(One.Name + " = " + Fact.str());
        Found.Now.push_back(One.Name + " = " + One.Value);
      }
  std::vector<std::string> Old = explainGeometry(Baseline.Shape),
                           New = explainGeometry(Now.Shape);
  copy_if(Old, std::back_inserter(Found.Before),
          [&](auto &One) { return !is_contained(New, One); });
  copy_if(New, std::back_inserter(Found.Now),
          [&](auto &One) { return !is_contained(Old, One); });
  if (Found.Before.size() != Found.Now.size())
    (Baseline.Shape.DynamicLds ? Found.Now : Found.Before)
        .emplace_back("no dynamic LDS");
  return Found;
}

std::vector<const LaunchTimings *>
launchesOfKernel(const LaunchTimings &Baseline, ArrayRef<LaunchTimings> Now) {
  std::vector<const LaunchTimings *> Found;
  for (const LaunchTimings &One : Now)
    if (One.Symbol == Baseline.Symbol)
      Found.push_back(&One);
  if (!Found.empty())
    return Found;
  std::string Name = readableName(Baseline.Symbol);
  for (const LaunchTimings &One : Now)
    if (readableName(One.Symbol) == Name)
      Found.push_back(&One);
  return Found;
}

std::vector<const LaunchTimings *>
matchByShape(ArrayRef<LaunchTimings> Baseline, ArrayRef<LaunchTimings> Now) {
  std::vector<const LaunchTimings *> Matches(Baseline.size());
  SmallPtrSet<const LaunchTimings *, 16> Taken;
  for (auto [Old, Match] : zip(Baseline, Matches))
    for (const LaunchTimings *New : launchesOfKernel(Old, Now))
      if (!Match && compareShapes(Old, *New).isEmpty() &&
          Taken.insert(New).second)
        Match = New;
  return Matches;
}

Expected<std::vector<std::string>>
findRegressions(const LaunchTimings &Baseline, const LaunchTimings &Now,
                double Threshold) {
  if (Baseline.Device != Now.Device)
    return failure(
        "the baseline is from {0}, but this is {1}; save one on this GPU",
        Baseline.Device.describe(), Now.Device.describe());
  if (Baseline.IsCold != Now.IsCold)
    return failure("the baseline was timed {0} --cold; {1} it",
                   Baseline.IsCold ? "with" : "without",
                   Baseline.IsCold ? "add" : "drop");
  auto HasTime = [](const Timing &T) { return T.Us.Low > 0; };
  if (Baseline.Timings.empty() || !all_of(Baseline.Timings, HasTime))
    return failure("the baseline is damaged: it lacks a time; save a new one");

  std::vector<std::string> Found;
  for (const Timing &Old : Baseline.Timings) {
    const Timing &New = *find_if(reverse(Now.Timings), [&](const Timing &T) {
      return T.Which <= Old.Which;
    });
    Estimate Ratio = independentRatio(New.Us, Old.Us);
    if (!exceeds(Ratio, Threshold))
      continue;
    std::string Instead = New.Which == Old.Which
                              ? ""
                              : (", gone; now " + nameOf(New.Which)).str();
    Found.push_back(
        formatv("{0} ({1}{2}) takes {3:F1}% longer: {4:F2} us, was {5:F2}",
                briefName(Now.Name), nameOf(Old.Which), Instead,
                100 * (Ratio.Median - 1), New.Us.Median, Old.Us.Median));
  }
  return Found;
}

} // namespace hone
