// The last step on IR, for the original kernel and its variants alike.

#include "jit/passes/pins/Pins.h"

using namespace llvm;

namespace hone {

void pinSelection(Function &F, FunctionAnalysisManager &Analyses) {
  if (F.isDeclaration())
    return;
  dropRedundantFlushes(F);
  pinRounding(F);
  avoidBackEndFaults(F);
  // This depends on what is uniform, which assembly changes.
  Analyses.invalidate(F, PreservedAnalyses::none());
  pinCombining(F, Analyses);
  Analyses.invalidate(F, PreservedAnalyses::none());
}

} // namespace hone
