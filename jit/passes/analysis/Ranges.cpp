#include "jit/passes/analysis/Ranges.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace hone {

AnalysisKey RangeAnalysis::Key;

ConstantRange RangeAnalysis::Result::of(Value &V) {
  auto *I = dyn_cast<Instruction>(&V);
  if (!I)
    return computeConstantRange(&V, /*ForSigned=*/true);
  // The full range stands in while a cycle is being followed.
  auto [Entry, IsNew] = Known->insert(
      {I, ConstantRange::getFull(I->getType()->getIntegerBitWidth())});
  if (!IsNew)
    return Entry->second;
  ConstantRange Range = compute(*I);
  return Known->find(I)->second = Range;
}

bool RangeAnalysis::Result::runsOnce(const Loop &L) {
  BasicBlock *Before = L.getLoopPredecessor(), *Latch = L.getLoopLatch();
  auto *Branch = Latch ? dyn_cast<BranchInst>(Latch->getTerminator()) : nullptr;
  if (!Before || !Branch || !L.isLoopExiting(Latch))
    return false;
  if (auto Found = RunsOnce.find(&L); Found != RunsOnce.end())
    return Found->second;
  Result FirstTrip(Analyses);
  for (PHINode &Phi : L.getHeader()->phis())
    if (Phi.getType()->isIntegerTy())
      FirstTrip.assume(Phi, of(*Phi.getIncomingValueForBlock(Before)));
  APInt Leaves(1, Branch->getSuccessor(0) != L.getHeader());
  return RunsOnce[&L] = FirstTrip.of(*Branch->getCondition()) == Leaves;
}

ConstantRange RangeAnalysis::Result::ofPhi(Instruction &Phi) {
  Function &F = *Phi.getFunction();
  if (Analyses.getResult<LoopAnalysis>(F).isLoopHeader(Phi.getParent())) {
    auto &Evolution = Analyses.getResult<ScalarEvolutionAnalysis>(F);
    const SCEV *Counter = Evolution.getSCEV(&Phi);
    return Evolution.getSignedRange(Counter).intersectWith(
        Evolution.getUnsignedRange(Counter), ConstantRange::Signed);
  }
  auto Range = ConstantRange::getEmpty(Phi.getType()->getIntegerBitWidth());
  for (Value *Incoming : Phi.operand_values())
    Range = Range.unionWith(of(*Incoming), ConstantRange::Signed);
  return Range;
}

ConstantRange RangeAnalysis::Result::compute(Instruction &I) {
  auto Operand = [&](unsigned N) { return of(*I.getOperand(N)); };
  unsigned Width = I.getType()->getIntegerBitWidth();
  if (isa<PHINode>(I))
    return ofPhi(I);
  if (auto *Or = dyn_cast<PossiblyDisjointInst>(&I); Or && Or->isDisjoint())
    return Operand(0).add(Operand(1));
  // The device's answer for a divisor of 0 may be anything.
  if (I.isIntDivRem() && Operand(1).contains(APInt(Width, 0)))
    return ConstantRange::getFull(Width);
  if (auto *Arithmetic = dyn_cast<BinaryOperator>(&I)) {
    // An empty range means poison, which the device does not know.
    ConstantRange Range =
        Operand(0).binaryOp(Arithmetic->getOpcode(), Operand(1));
    return Range.isEmptySet() ? ConstantRange::getFull(Width) : Range;
  }
  if (isa<ZExtInst, SExtInst, TruncInst>(I))
    return Operand(0).castOp(cast<CastInst>(I).getOpcode(), Width);
  if (auto *Test = dyn_cast<ICmpInst>(&I);
      Test && I.getOperand(0)->getType()->isIntegerTy())
    for (bool Outcome : {true, false})
      if (Operand(0).icmp(Outcome ? Test->getPredicate()
                                  : Test->getInversePredicate(),
                          Operand(1)))
        return APInt(1, Outcome);
  if (isa<SelectInst>(I) && Width == 1 && Operand(0).isSingleElement())
    return Operand(Operand(0).getLower().isOne() ? 1 : 2);
  if (isa<SelectInst>(I))
    return Operand(1).unionWith(Operand(2), ConstantRange::Signed);
  if (isa<FreezeInst>(I))
    return Operand(0);
  if (isa<MinMaxIntrinsic, SaturatingInst>(I))
    return ConstantRange::intrinsic(cast<IntrinsicInst>(I).getIntrinsicID(),
                                    {Operand(0), Operand(1)});
  return computeConstantRange(&I, /*ForSigned=*/true);
}

} // namespace hone
