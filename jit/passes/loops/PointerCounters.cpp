// A loop that steps a pointer does 64-bit arithmetic, and hides which buffer
// the pointer is in. With bounded trips, it can step a 32-bit offset instead.
//
// Legality: the step times the most trips fits 31 bits.

#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Memory.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace hone {
namespace {

struct SteppedPointer {
  Loop *Home;
  PHINode *Phi;
  int64_t Step;
};

void stepOffsetInstead(const SteppedPointer &P) {
  BasicBlock *Before = P.Home->getLoopPreheader(),
             *Latch = P.Home->getLoopLatch();
  IRBuilder<> Builder(P.Phi);
  PHINode *Offset = Builder.CreatePHI(Builder.getInt32Ty(), 2);
  Builder.SetInsertPoint(Latch->getTerminator());
  Offset->addIncoming(Builder.getInt32(0), Before);
  Offset->addIncoming(Builder.CreateNSWAdd(Offset, Builder.getInt32(P.Step)),
                      Latch);
  Builder.SetInsertPoint(P.Home->getHeader()->getFirstInsertionPt());
  P.Phi->replaceAllUsesWith(
      Builder.CreatePtrAdd(P.Phi->getIncomingValueForBlock(Before), Offset));
  P.Phi->eraseFromParent();
}

} // namespace

PreservedAnalyses countPointerSteps(KernelView &K) {
  SmallVector<SteppedPointer> Found;
  for (Loop *L : K.get<LoopAnalysis>().getLoopsInPreorder()) {
    ICmpInst *Test = L->getLatchCmpInst();
    // A loop that tests its pointer would keep that, and gain a counter.
    if (!L->isLoopSimplifyForm() || !Test ||
        Test->getOperand(0)->getType()->isPointerTy())
      continue;
    int64_t Trips =
        K.get<ScalarEvolutionAnalysis>().getSmallConstantMaxTripCount(L);
    for (PHINode &Phi : L->getHeader()->phis()) {
      if (!Trips || !Phi.getType()->isPointerTy())
        continue;
      auto [Base, Step] =
          baseAndOffset(Phi.getIncomingValueForBlock(L->getLoopLatch()), K);
      if (Base == &Phi && isInt<31>(Step) && isInt<31>(Step * Trips))
        Found.push_back({L, &Phi, Step});
    }
  }
  for_each(Found, stepOffsetInstead);
  return keptBranches(!Found.empty());
}

} // namespace hone
