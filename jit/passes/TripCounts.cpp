// In `for (i = id; i < n; i += stride)` each thread has its own bound, so the
// loop masks lanes and cannot be unrolled without its tests. Often the ranges
// show that all threads make the same number of trips.

#include "jit/passes/Passes.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace hone {
namespace {

/// The trips that every thread makes through \p L, going by its latch.
std::optional<uint64_t> commonTripCount(Loop &L, ScalarEvolution &Evolution) {
  ICmpInst *Test = L.getLatchCmpInst();
  if (!Test || !L.getLoopPreheader() || !L.isLoopExiting(L.getLoopLatch()) ||
      !Test->getOperand(0)->getType()->isIntegerTy() ||
      isa<SCEVConstant>(Evolution.getExitCount(&L, L.getLoopLatch())))
    return std::nullopt;
  auto *Counter =
      dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(Test->getOperand(0)));
  auto *Limit = dyn_cast<ConstantInt>(Test->getOperand(1));
  if (!Counter || Counter->getLoop() != &L || !Limit)
    return std::nullopt;
  auto *Step = dyn_cast<SCEVConstant>(Counter->getStepRecurrence(Evolution));
  bool StaysIfTrue =
      L.getLoopLatch()->getTerminator()->getSuccessor(0) == L.getHeader();
  ConstantRange Stays = ConstantRange::makeExactICmpRegion(
      StaysIfTrue ? Test->getPredicate() : Test->getInversePredicate(),
      Limit->getValue());
  ConstantRange First = Evolution.getSignedRange(Counter->getStart());
  if (!Step || !Step->getAPInt().isStrictlyPositive() || !Stays.contains(First))
    return std::nullopt;

  // The lowest counter is the last to pass the limit. The highest must pass it
  // on the same trip, without going round.
  const APInt &Stride = Step->getAPInt();
  APInt Repeats = (Stays.getUpper() - 1 - First.getLower()).udiv(Stride);
  ConstantRange Last = First.add(Repeats * Stride);
  if (!Stays.contains(Last) || !Stays.inverse().contains(Last.add(Stride)) ||
      Repeats.getActiveBits() > 30)
    return std::nullopt;
  return Repeats.getZExtValue() + 2;
}

void countTrips(Loop &L, uint64_t Trips) {
  IRBuilder<> Builder(&L.getHeader()->front());
  PHINode *Done = Builder.CreatePHI(Builder.getInt32Ty(), 2);
  auto *Branch = cast<BranchInst>(L.getLoopLatch()->getTerminator());
  Builder.SetInsertPoint(Branch);
  Value *Next = Builder.CreateAdd(Done, Builder.getInt32(1), "", true, true);
  Done->addIncoming(Builder.getInt32(0), L.getLoopPreheader());
  Done->addIncoming(Next, L.getLoopLatch());
  Branch->setCondition(Builder.CreateICmp(
      Branch->getSuccessor(0) == L.getHeader() ? CmpInst::ICMP_NE
                                               : CmpInst::ICMP_EQ,
      Next, Builder.getInt32(Trips)));
}

} // namespace

bool exposeTripCounts(Job &J) {
  J.runLlvm("loop-simplify");
  SmallVector<std::pair<Loop *, uint64_t>> Counted;
  for (Loop *L : J.get<LoopAnalysis>().getLoopsInPreorder())
    if (auto Trips = commonTripCount(*L, J.get<ScalarEvolutionAnalysis>()))
      Counted.emplace_back(L, *Trips);
  for (auto [L, Trips] : Counted)
    countTrips(*L, Trips);
  if (!Counted.empty())
    J.forgetAnalyses();
  return !Counted.empty();
}

} // namespace hone
