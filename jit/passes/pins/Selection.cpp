// The last step on IR, for the original kernel and its variants alike.

#include "jit/passes/pins/Pins.h"
#include "jit/passes/pins/faults/Faults.h"

using namespace llvm;

namespace hone {

void pinSelection(Function &F, FunctionAnalysisManager &Analyses) {
  if (F.isDeclaration())
    return;
  dropRedundantFlushes(F);
  pinRounding(F);
  avoidBackEndFaults(F);
  // These depend on what is uniform, which assembly changes.
  for (auto *Pin : {pinCombining, avoidDivergenceFaults}) {
    Analyses.invalidate(F, PreservedAnalyses::none());
    Pin(F, Analyses);
  }
  Analyses.invalidate(F, PreservedAnalyses::none());
}

} // namespace hone
