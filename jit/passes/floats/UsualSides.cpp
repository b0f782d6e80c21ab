// sinf and its kin reduce a small angle in a few instructions, and a huge one
// in a hundred. As an if-else that costs seven instructions of control. If
// every lane does the short side, and the long one overrides it, three are
// left.
//
// Legality: the side reads no memory, LLVM may speculate all of it, and it
// forgets what its branch had implied.

#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Likelihood.h"
#include "jit/passes/branches/Mask.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"

using namespace llvm;

namespace hone {

static bool isShortAndHarmless(BasicBlock &Side) {
  constexpr size_t MaxSize = 40;
  return Side.getSinglePredecessor() && Side.getSingleSuccessor() &&
         Side.size() <= MaxSize && all_of(drop_end(Side), [](Instruction &I) {
           return !I.mayReadFromMemory() && isSafeToSpeculativelyExecute(&I);
         });
}

PreservedAnalyses hoistUsualSides(KernelView &K) {
  bool Changed = false;
  for (BasicBlock &Head : K.Kernel)
    for (BasicBlock *Side : successors(&Head))
      if (BasicBlock *Rare = rareSuccessorOf(Head);
          Rare && Rare != Side && isShortAndHarmless(*Side)) {
        for_each(drop_end(*Side), forgetConditions);
        Head.splice(Head.getTerminator()->getIterator(), Side, Side->begin(),
                    Side->getTerminator()->getIterator());
        Changed = true;
      }
  return keptBranches(Changed);
}

} // namespace hone
