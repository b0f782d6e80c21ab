// Decides which loops to unroll. LLVM's own policy prices a loop as written;
// this one prices what is left once the counter is a constant, looks at a whole
// nest at once, and keeps the kernel within one budget.
//
// Legality: LLVM's own unroller keeps each exit unless it proves the count. The
// fences and barriers of waves/LockStep.cpp are copied with each trip.

#include "jit/passes/loops/Unroll.h"
#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/cost/Likelihood.h"
#include "jit/passes/pins/Opaque.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

using namespace llvm;

namespace hone {
namespace {

/// The default for Tuning::UnrollBudget.
constexpr uint32_t DefaultUnrollBudget = 600;
/// Unrolling can free a private array from scratch memory, or let work leave an
/// outer loop.
constexpr uint32_t LargeBudgetFactor = 4;
/// A loop in which little folds gains nearly as much from partial unrolling.
constexpr uint32_t PlainBudgetDivisor = 2;
/// The kernel stops growing at this many times the budget, in IR instructions.
constexpr uint32_t KernelBudgetFactor = 32;
/// A partly unrolled body has at most this size and this many iterations.
constexpr uint32_t PartialSize = 200, PartialCount = 64;

/// What one iteration of a loop costs, without its inner loops.
struct BodyCost {
  uint64_t Remaining = 0; ///< Instructions that survive unrolling.
  uint64_t Overhead = 0;  ///< Those that do not.
  uint64_t Folded =
      0; ///< The part of Overhead that only full unrolling removes.
};

/// The same for a fully unrolled nest.
struct NestCost : BodyCost {
  bool IsBounded = true;
  /// The trips of an inner loop follow an outer counter.
  bool IsTriangular = false;
};

/// A count that does not divide the trips leaves a second exit, and a multiple
/// of four keeps neighbouring elements in whole 16-byte accesses.
uint64_t bestCount(uint64_t Trips, uint64_t Most) {
  for (uint64_t Multiple : {4, 1})
    for (uint64_t Count = Most; Count * 2 > Most; --Count)
      if (Trips % Count == 0 && Count % Multiple == 0)
        return Count;
  return Most;
}

class Unroller {
public:
  explicit Unroller(KernelView &K)
      : K(K), Loops(K.get<LoopAnalysis>()),
        Evolution(K.get<ScalarEvolutionAnalysis>()),
        Budget(K.Spec.Choices.UnrollBudget.value_or(DefaultUnrollBudget)),
        Size(K.Kernel.getInstructionCount()) {}

  bool unrollFully() {
    SmallVector<Loop *> Chosen;
    for (Loop *L : Loops)
      choose(*L, Chosen);
    bool Changed = false;
    for (Loop *L : Chosen)
      Changed |= unroll(*L, Evolution.getSmallConstantMaxTripCount(L),
                        Remainder::ThroughExits, K);
    return Changed;
  }

  bool unrollPartly() {
    bool Changed = false;
    for (Loop *L : Loops.getLoopsInPreorder()) {
      unsigned Trips = Evolution.getSmallConstantTripCount(L);
      if (!L->isInnermost() || !Trips || mustStayRolled(*L))
        continue;
      BodyCost Body = bodyCost(*L);
      uint64_t Most = std::min<uint64_t>(
          {PartialCount, Trips / 2,
           std::min(PartialSize * (K.launch().Merged.hasThreads() ? 2 : 1),
                    Budget) /
               (Body.Remaining + 1)});
      L->setLoopAlreadyUnrolled();
      addStringMetadataToLoop(L, "llvm.loop.isvectorized", 1);
      uint64_t Count = bestCount(Trips, Most);
      if (Count > 1 && reserve(Count * (Body.Remaining + Body.Overhead)))
        Changed |= unroll(*L, Count, Remainder::ThroughExits, K);
    }
    return Changed;
  }

private:
  bool reserve(uint64_t Growth) {
    if (Size + Growth > uint64_t(KernelBudgetFactor) * Budget)
      return false;
    Size += Growth;
    return true;
  }

  /// Whether \p I is a fixed value plus a multiple of the counter. That ends in
  /// the offset field of a memory instruction.
  bool isLinear(Instruction &I) {
    if (!Evolution.isSCEVable(I.getType()))
      return false;
    auto *Linear = dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(&I));
    return Linear && isa<SCEVConstant>(Linear->getStepRecurrence(Evolution));
  }

  /// Whether \p I becomes a constant, given the values in \p Known that do.
  bool folds(Instruction &I, const SmallPtrSetImpl<Value *> &Known) {
    auto IsKnown = [&](Value *V) {
      return isa<Constant>(V) || Known.contains(V) ||
             (isa<Argument>(V) && cast<Argument>(V)->hasByRefAttr());
    };
    if (auto *Phi = dyn_cast<PHINode>(&I)) {
      Loop *Home = Loops.getLoopFor(Phi->getParent());
      return Home->getHeader() == Phi->getParent() &&
             Home->getLoopPreheader() &&
             IsKnown(Phi->getIncomingValueForBlock(Home->getLoopPreheader())) &&
             Phi->getType()->isIntegerTy();
    }
    // Of all memory, only tables and struct arguments are known.
    if (auto *Load = dyn_cast<LoadInst>(&I))
      return IsKnown(Load->getPointerOperand()) &&
             Load->getPointerAddressSpace() == AMDGPUAS::CONSTANT_ADDRESS;
    if (auto *Branch = dyn_cast<BranchInst>(&I))
      return Branch->isUnconditional() || IsKnown(Branch->getCondition());
    return !I.mayHaveSideEffects() && all_of(I.operand_values(), IsKnown) &&
           !(isMarkerCall(I) && I.getType()->isFPOrFPVectorTy());
  }

  /// Finds the loops whose counters lead to the address or index \p V.
  void noteIndices(Value &V) {
    auto *I = dyn_cast<Instruction>(&V);
    Loop *Home = I ? Loops.getLoopFor(I->getParent()) : nullptr;
    if (!Home || !(I->getType()->isPointerTy() || Constants.contains(I)) ||
        !Indices.insert(I).second)
      return;
    if (isa<PHINode>(I) && Home->getHeader() == I->getParent())
      IndexingArrays.insert(Home);
    for (Value *Operand : I->operand_values())
      noteIndices(*Operand);
  }

  BodyCost bodyCost(Loop &L) {
    BodyCost Cost;
    LoopBlocksRPO Blocks(&L);
    Blocks.perform(&Loops);
    for (BasicBlock *Block : Blocks) {
      if (Loops.getLoopFor(Block) != &L)
        continue;
      for (Instruction &I : *Block) {
        Use *Address = addressOf(I);

        // No unrolling makes a constant of an index that comes from data.
        bool IsArrayAccess =
            Address && isPrivate(*Address) && !mayDependOnData(**Address);
        if (IsArrayAccess)
          noteIndices(**Address);
        bool Folds = folds(I, Constants);
        if (Folds)
          Constants.insert(&I);
        Cost.Folded +=
            Folds &&
            !isa<PHINode, BranchInst, CastInst, GetElementPtrInst>(I) &&
            !isLinear(I) && &I != L.getLatchCmpInst();
        bool IsFree =
            isa<PHINode, GetElementPtrInst, FenceInst, ExtractElementInst,
                InsertElementInst, ShuffleVectorInst>(I) ||
            isMarkerCall(I) || IsArrayAccess;
        ++(Folds || IsFree || isLinear(I) ? Cost.Overhead : Cost.Remaining);
      }
    }
    return Cost;
  }

  NestCost nestCost(Loop &L) {
    NestCost Cost{bodyCost(L)};
    for (Loop *Inner : L) {
      NestCost Part = nestCost(*Inner);
      Cost.Remaining = SaturatingAdd(Cost.Remaining, Part.Remaining);
      Cost.Overhead = SaturatingAdd(Cost.Overhead, Part.Overhead);
      const SCEV *Repeats = Evolution.getBackedgeTakenCount(Inner);
      Cost.IsTriangular |= Part.IsTriangular ||
                           (!isa<SCEVCouldNotCompute>(Repeats) &&
                            Evolution.hasComputableLoopEvolution(Repeats, &L));
      Cost.IsBounded &= Part.IsBounded;
    }
    uint64_t Trips = Evolution.getSmallConstantMaxTripCount(&L);
    Cost.IsBounded &= Trips && !mustStayRolled(L);
    Cost.Remaining = SaturatingMultiply(Cost.Remaining, Trips);
    Cost.Overhead = SaturatingMultiply(Cost.Overhead, Trips);
    Cost.Folded = SaturatingMultiply(Cost.Folded, Trips);
    return Cost;
  }

  /// Whether most of \p L, once unrolled, is the same on each trip of the loop
  /// around it, as separable weights are.
  bool isMostlyRepeated(Loop &L) {
    Loop *Outer = L.getParentLoop();
    if (!Outer)
      return false;
    SmallPtrSet<Value *, 32> Repeated;
    size_t All = 0, Hoisted = 0;
    LoopBlocksRPO Blocks(&L);
    Blocks.perform(&Loops);
    for (BasicBlock *Block : Blocks)
      for (Instruction &I : *Block) {
        ++All;
        bool IsCounter = isa<PHINode>(I) && Loops.isLoopHeader(Block) &&
                         Constants.contains(&I);
        if (!IsCounter && (I.mayReadOrWriteMemory() ||
                           !all_of(I.operand_values(), [&](Value *V) {
                             return Outer->isLoopInvariant(V) ||
                                    Repeated.contains(V);
                           })))
          continue;
        Repeated.insert(&I);
        Hoisted += I.getType()->isFloatingPointTy();
      }
    return 2 * Hoisted > All;
  }

  /// Adds the loops to unroll, inner ones first.
  void choose(Loop &L, SmallVectorImpl<Loop *> &Chosen) {
    NestCost Cost = nestCost(L);
    uint64_t Limit = Budget / PlainBudgetDivisor;
    if (IndexingArrays.contains(&L) || (Cost.IsBounded && isMostlyRepeated(L)))
      Limit = uint64_t(Budget) * LargeBudgetFactor;
    else if (Cost.Folded >= Cost.Remaining / 8 || Cost.IsTriangular)
      Limit = Budget;
    if (Cost.IsBounded && Cost.Remaining <= Limit &&
        reserve(SaturatingAdd(Cost.Remaining, Cost.Overhead)))
      return takeNest(L, Chosen);
    for (Loop *Inner : L)
      choose(*Inner, Chosen);
  }

  /// An inner loop whose trips depend on an outer counter waits for the next
  /// round, in which they are exact.
  void takeNest(Loop &L, SmallVectorImpl<Loop *> &Chosen) {
    for (Loop *Inner : L)
      if (Evolution.getSmallConstantTripCount(Inner))
        takeNest(*Inner, Chosen);
    Chosen.push_back(&L);
  }

  KernelView &K;
  LoopInfo &Loops;
  ScalarEvolution &Evolution;
  const uint32_t Budget;
  uint64_t Size;
  /// Values that are constants once their loops are unrolled.
  SmallPtrSet<Value *, 32> Constants;
  SmallPtrSet<Value *, 32> Indices;
  SmallPtrSet<Loop *, 8> IndexingArrays;
};

} // namespace

bool mustStayRolled(const Loop &L) {
  return (hasUnrollTransformation(&L) & TM_Disable) || !L.isSafeToClone();
}

bool unroll(Loop &L, unsigned Count, Remainder Rest, KernelView &K) {
  assert(L.isLCSSAForm(K.get<DominatorTreeAnalysis>()) &&
         "lcssa must run before unrolling");
  UnrollLoopOptions Options{};
  Options.Count = Count;
  Options.Runtime = Options.AllowExpensiveTripCount =
      Rest == Remainder::InSecondLoop;
  Options.Force = !Options.Runtime;
  return Count &&
         UnrollLoop(&L, Options, &K.get<LoopAnalysis>(),
                    &K.get<ScalarEvolutionAnalysis>(),
                    &K.get<DominatorTreeAnalysis>(),
                    &K.get<AssumptionAnalysis>(), &K.get<TargetIRAnalysis>(),
                    &K.get<OptimizationRemarkEmitterAnalysis>(),
                    /*PreserveLCSSA=*/true) != LoopUnrollResult::Unmodified;
}

PreservedAnalyses unrollFully(KernelView &K) {
  return changedAnything(Unroller(K).unrollFully());
}

PreservedAnalyses unrollPartly(KernelView &K) {
  return changedAnything(Unroller(K).unrollPartly());
}

} // namespace hone
