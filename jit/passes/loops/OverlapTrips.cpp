// A short loop whose trips are known only when it starts, such as one over a
// row of a sparse matrix, waits for memory on each of them. Unrolled, with a
// second loop for the rest, several trips wait together.
//
// Legality: LLVM's unroller works from a count that it has proved. Where a
// counter might wrap, only the trips that are certain are counted, and the
// loop's own test then decides whether to count again.

#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/loops/Unroll.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {
namespace {

constexpr unsigned TripsAtOnce = 4;

/// Whether the kernel would take too long to compile with its loops doubled.
bool hasTooManyLoops(KernelView &K) {
  constexpr long MaxLoops = 12;
  return count_if(K.get<LoopAnalysis>().getLoopsInPreorder(),
                  std::mem_fn(&Loop::isInnermost)) > MaxLoops;
}

bool waitsOnEachTrip(const Loop &L, KernelView &K) {
  constexpr size_t MaxSize = 64;
  auto LoadsAnew = [&](Instruction &I) {
    return isa<LoadInst>(I) && !L.isLoopInvariant(*addressOf(I)) &&
           getLoadStoreAddressSpace(&I) == AMDGPUAS::GLOBAL_ADDRESS;
  };
  auto IsOrdered = [](Instruction &I) {
    return isa<FenceInst>(I) || I.isAtomic() || I.isVolatile() ||
           (isa<CallBase>(I) && cast<CallBase>(I).isConvergent());
  };
  ScalarEvolution &Evolution = K.get<ScalarEvolutionAnalysis>();
  unsigned Most = Evolution.getSmallConstantMaxTripCount(&L);
  BasicBlock &Body = *L.getHeader();
  return L.getNumBlocks() == 1 && L.isLoopSimplifyForm() && L.getExitBlock() &&
         !mustStayRolled(L) && !Evolution.getSmallConstantTripCount(&L) &&
         (!Most || Most >= 2 * TripsAtOnce) && Body.size() <= MaxSize &&
         Body.size() <= K.Spec.Choices.UnrollBudget.value_or(MaxSize) &&
         any_of(Body, LoadsAnew) && none_of(Body, IsOrdered);
}

/// A loop of one block that goes round while `(Counter += Step) < Limit`.
struct StridedLoop {
  PHINode *Counter;
  ConstantInt *Step;
  Value *Limit;
  CmpInst::Predicate IsBelow;
  BasicBlock *Before;
};

std::optional<StridedLoop> recognizeStrided(const Loop &L) {
  ICmpInst *Test = L.getLatchCmpInst();
  Value *Counter = nullptr;
  ConstantInt *Step = nullptr;
  if (!Test || !L.isLoopInvariant(Test->getOperand(1)) ||
      !match(Test->getOperand(0),
             m_Add(m_Value(Counter), m_ConstantInt(Step))) ||
      !Step->getValue().isStrictlyPositive())
    return std::nullopt;
  BasicBlock *Body = L.getHeader();
  auto *Phi = dyn_cast<PHINode>(Counter);
  CmpInst::Predicate Stays = Body->getTerminator()->getSuccessor(0) == Body
                                 ? Test->getPredicate()
                                 : Test->getInversePredicate();
  if (!Phi || Phi->getParent() != Body || !ICmpInst::isLT(Stays) ||
      Phi->getIncomingValueForBlock(Body) != Test->getOperand(0))
    return std::nullopt;
  return StridedLoop{Phi, Step, Test->getOperand(1), Stays,
                     L.getLoopPreheader()};
}

/// Makes \p L a counted loop within another, which repeats only after a wrap.
void countCertainTrips(const StridedLoop &L) {
  BasicBlock *Body = L.Counter->getParent();
  BasicBlock *Again = SplitBlock(L.Before, L.Before->getTerminator());
  BasicBlock *Test = SplitBlock(Body, Body->getTerminator());
  Test->getTerminator()->replaceSuccessorWith(Body, Again);
  Test->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
  IRBuilder<> Builder(Again->getTerminator());
  for (PHINode &Phi : Body->phis()) {
    PHINode *Outer = Builder.CreatePHI(Phi.getType(), 2);
    Outer->addIncoming(Phi.getIncomingValueForBlock(Again), L.Before);
    Outer->addIncoming(Phi.getIncomingValueForBlock(Test), Test);
    Phi.setIncomingValueForBlock(Again, Outer);
    Phi.replaceIncomingBlockWith(Test, Body);
  }
  Value *Start = L.Counter->getIncomingValueForBlock(Again);
  Type *Ty = Start->getType();
  Value *None = ConstantInt::get(Ty, 0), *One = ConstantInt::get(Ty, 1);
  Value *Repeats = Builder.CreateSelect(
      Builder.CreateICmp(L.IsBelow, Start, L.Limit),
      Builder.CreateUDiv(
          Builder.CreateSub(Builder.CreateSub(L.Limit, Start), One), L.Step),
      None);

  Builder.SetInsertPoint(&Body->front());
  PHINode *Done = Builder.CreatePHI(Ty, 2);
  Builder.SetInsertPoint(Body->getTerminator());
  Done->addIncoming(None, Again);
  Done->addIncoming(Builder.CreateAdd(Done, One), Body);
  ReplaceInstWithInst(
      Body->getTerminator(),
      BranchInst::Create(Test, Body, Builder.CreateICmpEQ(Done, Repeats)));
}

} // namespace

PreservedAnalyses countStridedTrips(KernelView &K) {
  SmallVector<StridedLoop> Found;
  if (hasTooManyLoops(K))
    return PreservedAnalyses::all();
  for (Loop *L : K.get<LoopAnalysis>().getLoopsInPreorder())
    if (waitsOnEachTrip(*L, K) &&
        !K.get<ScalarEvolutionAnalysis>().hasLoopInvariantBackedgeTakenCount(L))
      if (std::optional<StridedLoop> Strided = recognizeStrided(*L))
        Found.push_back(*Strided);
  for_each(Found, countCertainTrips);
  return changedAnything(!Found.empty());
}

PreservedAnalyses overlapTrips(KernelView &K) {
  if (hasTooManyLoops(K))
    return PreservedAnalyses::all();
  bool Unrolled = false;
  for (Loop *L : K.get<LoopAnalysis>().getLoopsInPreorder())
    if (waitsOnEachTrip(*L, K))
      Unrolled |= unroll(*L, TripsAtOnce, Remainder::InSecondLoop, K);
  if (Unrolled)
    K.report().noteApplied(
        "overlap-trips",
        formatv("{0} trips of a loop wait for memory together", TripsAtOnce));
  return changedAnything(Unrolled);
}

} // namespace hone
