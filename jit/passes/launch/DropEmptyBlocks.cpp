// Programs often launch far more blocks than they have work for, and let a
// bounds check end the rest. Those need not be launched.
//
// Legality: for every id past the new end of the grid, the ranges prove that
// all threads return before they have any effect. The other blocks keep their
// ids, and the grid's size has been folded.

#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/analysis/Ranges.h"
#include "jit/passes/facts/Geometry.h"
#include "jit/passes/launch/Remap.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace hone {

/// Whether no block does anything whose id in \p Dimension is among \p Ids.
static bool areEmpty(KernelView &K, unsigned Dimension,
                     const ConstantRange &Ids) {
  RangeAnalysis::Result Ranges(K.analyses());
  for (Instruction &I : K.Kernel.getEntryBlock())
    if (intrinsicOf(I) == BlockIds[Dimension])
      Ranges.assume(I, Ids);
  constexpr unsigned MaxSteps = 8;
  BasicBlock *Block = &K.Kernel.getEntryBlock();
  for (unsigned Step = 0; Step < MaxSteps; ++Step) {
    if (any_of(*Block, [](Instruction &I) {
          return I.mayHaveSideEffects() && !I.isLifetimeStartOrEnd();
        }))
      return false;
    auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
    if (!Branch)
      return isa<ReturnInst>(Block->getTerminator());
    ConstantRange Outcomes = Branch->isConditional()
                                 ? Ranges.of(*Branch->getCondition())
                                 : APInt(1, 1);
    if (!Outcomes.isSingleElement())
      return false;
    Block = Branch->getSuccessor(Outcomes.getLower().isZero());
  }
  return false;
}

PreservedAnalyses dropEmptyBlocks(KernelView &K) {
  std::optional<Geometry> Launch = remappableLaunch(K);
  if (!Launch)
    return PreservedAnalyses::all();
  Geometry Smaller = *Launch;
  for (unsigned D : seq(3)) {
    uint32_t End = Launch->Grid[D];
    auto AreEmptyFrom = [&](uint32_t First) {
      return areEmpty(K, D, {APInt(32, First), APInt(32, End)});
    };
    if (End > 1 && AreEmptyFrom(End - 1))
      for (uint32_t Step = bit_floor(End); Step; Step /= 2)
        if (Step < Smaller.Grid[D] && AreEmptyFrom(Smaller.Grid[D] - Step))
          Smaller.Grid[D] -= Step;
  }
  uint64_t Dropped = volumeOf(Launch->Grid) - volumeOf(Smaller.Grid);
  // One block to spare is the usual way to round up.
  if (Dropped <= 1)
    return PreservedAnalyses::all();
  K.report().noteApplied("drop-empty-blocks",
                         formatv("{0} blocks have nothing to do", Dropped));
  relaunch(K, Smaller);
  return keptBranches(true);
}

} // namespace hone
