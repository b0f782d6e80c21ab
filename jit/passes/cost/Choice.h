// How a pass decides, from two estimates, whether to apply its rewrite.

#ifndef HONE_JIT_PASSES_COST_CHOICE_H
#define HONE_JIT_PASSES_COST_CHOICE_H

#include "jit/passes/KernelView.h"

namespace hone {

/// Whether \p Pass should make a legal rewrite that leaves an estimated \p
/// Share of the time. That must be below \p Margin, unless the tuning forces
/// the pass. If the model could well be wrong, the other answer is noted for
/// the race.
inline bool isWorthwhile(KernelView &K, llvm::StringRef Pass, double Share,
                         double Margin) {
  constexpr double SurelyBetter = 0.4, SurelyNoBetter = 1.02;
  if (K.isForced(Pass))
    return true;
  bool Applies = Share < Margin;
  if (Share > SurelyBetter && Share < SurelyNoBetter)
    K.report().Doubts.push_back(
        {Pass.str(), Applies, std::abs(std::log(Share / Margin))});
  return Applies;
}

} // namespace hone

#endif
