#include "runtime/core/Trial.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

using namespace llvm;

namespace hone {

static std::optional<double> medianOf(SmallVector<double> Values) {
  if (Values.empty())
    return std::nullopt;
  sort(Values);
  return (Values[(Values.size() - 1) / 2] + Values[Values.size() / 2]) / 2;
}

/// Wilcoxon's signed-rank test: whether \p Ratios exceed \p Margin so steadily
/// that chance would do the same in under 0.4% of trials.
static bool surelyExceed(SmallVector<double> Ratios, double Margin) {
  // The most that the ranks of the exceptions may add up to, from 8 pairs on.
  constexpr unsigned Fewest = 8, Limits[] = {0, 1, 2, 4, 6};
  static_assert(Fewest + std::size(Limits) > Trial::Turns / 2);
  if (Ratios.size() < Fewest)
    return false;
  auto Distance = [&](double R) { return std::abs(std::log(R / Margin)); };
  sort(Ratios, [&](double A, double B) { return Distance(A) < Distance(B); });
  unsigned Against = 0;
  for (auto [Index, Ratio] : enumerate(Ratios))
    Against += Ratio <= Margin ? Index + 1 : 0;
  return Against <= Limits[Ratios.size() - Fewest];
}

void Trial::add(bool IsChallenger, uint64_t Shape, std::optional<double> Us) {
  assert(Taken < Turns && "the trial is over");
  ++Taken;
  if (Us)
    Sides[IsChallenger].push_back({Shape, *Us});
}

SmallVector<double> Trial::ratios() const {
  SmallVector<double> Ratios;
  SmallVector<Sample> Unpaired(Sides[0].begin(), Sides[0].end());
  for (Sample New : Sides[1]) {
    auto *Old =
        find_if(Unpaired, [&](Sample S) { return S.Shape == New.Shape; });
    if (Old == Unpaired.end())
      continue;
    Ratios.push_back(Old->Us / New.Us);
    Unpaired.erase(Old);
  }
  if (Taken < Turns || Ratios.size() >= Turns / 3)
    return Ratios;
  // The shapes do not repeat, so neighbours are the most alike.
  Ratios.clear();
  for (auto [Old, New] : zip(Sides[0], Sides[1]))
    Ratios.push_back(Old.Us / New.Us);
  return Ratios;
}

std::optional<double> Trial::speedup() const { return medianOf(ratios()); }

std::optional<double> Trial::medianUs(bool OfChallenger) const {
  return medianOf(
      to_vector(map_range(Sides[OfChallenger], std::mem_fn(&Sample::Us))));
}

std::optional<bool> Trial::verdict() const {
  constexpr double Margin = 1.01, Large = 1.1, Clear = 1.3;
  SmallVector<double> Ratios = ratios();
  // A clear win ends it soon, which matters to a kernel with few launches. A
  // loss needs more: it is remembered, and new code starts with cold caches.
  if ((Ratios.size() >= 2 && *min_element(Ratios) > Clear) ||
      surelyExceed(Ratios, Margin))
    return true;
  if (Ratios.size() >= 6 && *max_element(Ratios) <= Margin)
    return false;
  if (Taken < Turns)
    return std::nullopt;
  // Work that varies from launch to launch can hide even a large gain from the
  // test of ranks.
  return medianOf(Ratios) > Large;
}

} // namespace hone
