// What is left of strength reduction on a device that multiplies in one
// instruction: a counter that is only ever scaled can count in those units.
//
// Legality: the start, step and end are constants, the end is met exactly, and
// none of them wraps when scaled.

#include "jit/passes/Passes.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {

static bool scaleCounter(PHINode &Counter, Loop &L) {
  if (!Counter.getType()->isIntegerTy(32) || !Counter.hasNUses(2))
    return false;
  Use &Start =
      Counter.getOperandUse(Counter.getBasicBlockIndex(L.getLoopPreheader()));
  auto *Next =
      dyn_cast<Instruction>(Counter.getIncomingValueForBlock(L.getLoopLatch()));
  ICmpInst *Test = L.getLatchCmpInst();
  if (!Next || !match(Next, m_Add(m_Specific(&Counter), m_ConstantInt())) ||
      !Next->hasNUses(2) || !Test || !Test->isEquality() ||
      Test->getOperand(0) != Next)
    return false;

  User *Scaled = *find_if(Counter.users(), [&](User *U) { return U != Next; });
  uint64_t Factor;
  if (match(Scaled, m_Shl(m_Specific(&Counter), m_ConstantInt(Factor))) &&
      Factor < 32)
    Factor = 1ULL << Factor;
  else if (!match(Scaled, m_Mul(m_Specific(&Counter), m_ConstantInt(Factor))))
    return false;

  // If nothing wraps, the test first succeeds on the same trip.
  std::array Numbers{&Start, &Next->getOperandUse(1), &Test->getOperandUse(1)};
  std::array<uint64_t, 3> Old;
  for (auto [Number, Known] : zip(Numbers, Old))
    if (!match(Number->get(), m_ConstantInt(Known)) ||
        !isUInt<31>(Known * Factor))
      return false;
  if (auto [From, Step, To] = Old;
      !Factor || !Step || To <= From || (To - From) % Step)
    return false;
  for (auto [Number, Known] : zip(Numbers, Old))
    *Number = ConstantInt::get(Counter.getType(), Known * Factor);
  Scaled->replaceAllUsesWith(&Counter);
  cast<Instruction>(Scaled)->eraseFromParent();
  return true;
}

PreservedAnalyses scaleCounters(KernelView &K) {
  for (Loop *L : K.get<LoopAnalysis>().getLoopsInPreorder())
    if (L->getLoopPreheader() && L->getLoopLatch())
      for (PHINode &Counter : L->getHeader()->phis())
        if (scaleCounter(Counter, *L))
          break;
  return keptBranches(true);
}

} // namespace hone
