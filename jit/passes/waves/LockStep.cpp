// The lanes of a wave run in lock step, and real kernels rely on it: they take
// turns at one element, or exchange values with no barrier. That works as long
// as the compiler cannot tell the addresses apart, cannot see that two branches
// exclude each other, and leaves a loop a loop. Facts end all three.
//
// So wherever one lane may touch what another writes, two things that emit no
// instruction keep the original's order. A wavefront fence keeps the accesses
// of each lane in order. A wave barrier keeps the branches around them in
// order, since LLVM neither copies it nor moves it to another branch.
//
// Legality: both only forbid changes. They are left out only where Buffers.h or
// LaneOverlap.h proves that no two lanes meet, or Ranges.h that a loop has no
// second trip.

#include "jit/passes/waves/LockStep.h"
#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Buffers.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/analysis/Ranges.h"
#include "jit/passes/branches/Mask.h"
#include "jit/passes/pins/Opaque.h"
#include "jit/passes/waves/LaneOverlap.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace hone {
namespace {

/// Accesses that have one node of this kind differed by just a constant before
/// any fact was applied.
constexpr StringLiteral AddressGroup = "hone.address.group";

using PairTest = function_ref<bool(Instruction &, Instruction &)>;

bool isInLds(const Value *Object) {
  return Object->getType()->getPointerAddressSpace() == AMDGPUAS::LOCAL_ADDRESS;
}

/// All declarations of dynamic LDS name the same bytes.
bool isOneObject(const Value *A, const Value *B) {
  auto IsDynamicLds = [](const Value *Object) {
    return isa<GlobalVariable>(Object) && isInLds(Object) &&
           cast<GlobalVariable>(Object)->isDeclaration();
  };
  return A == B || (IsDynamicLds(A) && IsDynamicLds(B));
}

/// Whether two different objects may hold the same bytes, facts aside.
bool mayBeAliases(const Value *A, const Value *B) {
  auto IsFlat = [](const Value *Object) {
    return Object->getType()->getPointerAddressSpace() ==
           AMDGPUAS::FLAT_ADDRESS;
  };
  return !(isa<GlobalVariable>(A) && isa<GlobalVariable>(B)) &&
         (isInLds(A) == isInLds(B) || IsFlat(A) || IsFlat(B));
}

class LockStepOrder {
public:
  explicit LockStepOrder(KernelView &K) : K(K), Lanes(K) {
    for (BasicBlock *Block : Order)
      for (Instruction &I : *Block)
        if (Use *Address = addressOf(I);
            Address && !isPrivate(*Address) &&
            (*Address)->getType()->getPointerAddressSpace() !=
                AMDGPUAS::CONSTANT_ADDRESS) {
          Accesses.push_back(&I);
          Objects[&I] = objectsOf(MaskedPointer::of(*Address).Pointer);
        }
  }

  LaneOverlap &lanes() { return Lanes; }

  /// Orders the accesses to one object that follow each other within a trip of
  /// their loop, but for the pairs that \p IsExempt. The compiler cannot
  /// reorder those to different objects unless they really are apart.
  void orderWithinTrips(PairTest IsExempt) {
    // More unfenced accesses than this get a fence, which bounds the search.
    constexpr unsigned MaxPending = 256;
    DenseMap<BasicBlock *, AccessSet> PendingAfter;
    for (BasicBlock *Block : Order) {
      AccessSet Pending;
      for (BasicBlock *Before : predecessors(Block))
        Pending.set_union(PendingAfter[Before]);
      for (Instruction &I : *Block) {
        if (isa<FenceInst>(I))
          Pending.clear();
        if (!Objects.contains(&I) || !isToWrittenObject(I))
          continue;
        if (Pending.size() > MaxPending || any_of(Pending, [&](Instruction *P) {
              return shareObject(*P, I) && conflict(*P, I) && !IsExempt(*P, I);
            })) {
          Fences.insert(&I);
          Pending.clear();
        }
        Pending.insert(&I);
      }
      PendingAfter[Block] = std::move(Pending);
    }
  }

  /// Orders the trips of loops, and the branches that lanes take differently.
  void orderControl() {
    Memory.emplace(K);
    if (hasTooManyPairs())
      return orderAllControl();
    for (auto [WriteIndex, Write] : enumerate(Accesses))
      for (auto [Index, Other] : enumerate(
               isWrite(Write) ? ArrayRef(Accesses) : ArrayRef<Instruction *>()))
        if (!isWrite(Other) || Index >= WriteIndex)
          Index < WriteIndex ? orderPair(*Other, *Write)
                             : orderPair(*Write, *Other);
  }

  bool meetsThroughAliases() {
    Memory.emplace(K);
    return hasTooManyPairs() || any_of(Accesses, [&](Instruction *Write) {
             return isWrite(Write) && any_of(Accesses, [&](Instruction *Other) {
                      return !shareObject(*Write, *Other) &&
                             conflict(*Write, *Other);
                    });
           });
  }

  /// Whether the result may depend on what LLVM did to a loop of the original
  /// after the snapshot: how many trips it does at once, or which accesses have
  /// left it.
  bool dependsOnLatePasses() const { return DependsOnLatePasses; }

  void insertAll() {
    SyncScope::ID Wave =
        K.Kernel.getContext().getOrInsertSyncScopeID("wavefront");
    for (Instruction *Place : Fences)
      IRBuilder<>(Place).CreateFence(AtomicOrdering::AcquireRelease, Wave);
    for (Instruction *Place : Barriers)
      IRBuilder<>(Place).CreateIntrinsic(Intrinsic::amdgcn_wave_barrier,
                                         ArrayRef<Type *>(), {});
    for (Instruction *Branch : FixedBranches)
      hideOperands(*Branch);
  }

private:
  using AccessSet = SmallSetVector<Instruction *, 8>;

  static bool isWrite(const Instruction *I) { return !isa<LoadInst>(I); }

  /// Past this many pairs of accesses, any two are taken to conflict.
  bool hasTooManyPairs() const {
    constexpr size_t MaxPairs = 500'000;
    return count_if(Accesses, isWrite) * Accesses.size() > MaxPairs;
  }

  bool anyObjects(Instruction &A, Instruction &B,
                  bool (*Test)(const Value *, const Value *)) {
    return any_of(Objects[&A], [&](const Value *First) {
      return any_of(Objects[&B],
                    [&](const Value *Second) { return Test(First, Second); });
    });
  }

  bool shareObject(Instruction &A, Instruction &B) {
    return anyObjects(A, B, isOneObject);
  }

  bool isToWrittenObject(Instruction &I) {
    if (Written.empty())
      for (Instruction *Access : Accesses)
        if (!isa<LoadInst>(Access))
          Written.insert(Objects[Access].begin(), Objects[Access].end());
    return any_of(Objects[&I], [&](const Value *Object) {
      return any_of(Written, [&](const Value *Other) {
        return isOneObject(Object, Other);
      });
    });
  }

  /// Whether the order of \p A in one lane and \p B in another may show.
  bool conflict(Instruction &A, Instruction &B) {
    if ((isa<LoadInst>(A) && isa<LoadInst>(B)) || commuteWithEachOther(A, B))
      return false;
    if (!shareObject(A, B) &&
        (!anyObjects(A, B, mayBeAliases) || Memory->areApart(A, B)))
      return false;
    return Lanes.mayMeet(A, B);
  }

  /// Whether a fence of the program's own ends up between any two trips.
  bool hasOwnFence(const Loop &L) {
    auto [Entry, IsNew] = HasOwnFence.try_emplace(&L);
    if (IsNew && L.getLoopLatch())
      Entry->second = any_of(L.blocks(), [&](BasicBlock *Block) {
        return Dominators.dominates(Block, L.getLoopLatch()) &&
               any_of(*Block, [](Instruction &I) {
                 return intrinsicOf(I) == Intrinsic::amdgcn_s_barrier &&
                        isa_and_nonnull<FenceInst>(I.getNextNode());
               });
      });
    return Entry->second;
  }

  void orderTrips(const Loop &L) {
    if (K.get<RangeAnalysis>().runsOnce(L))
      return;
    SmallVector<BasicBlock *> Latches;
    L.getLoopLatches(Latches);
    for (BasicBlock *Latch : Latches) {
      Fences.insert(Latch->getTerminator());
      Barriers.insert(Latch->getTerminator());
    }
  }

  /// The bytes by which \p Access moves on each trip of \p L, if that is few
  /// enough for several trips to become one access.
  std::optional<int64_t> shortStepOf(Instruction &Access, const Loop &L) {
    constexpr int64_t WidestAccess = 16;
    if (!isPlainAccess(Access) || !L.getLoopLatch() ||
        !Dominators.dominates(Access.getParent(), L.getLoopLatch()))
      return std::nullopt;
    ScalarEvolution &Evolution = K.get<ScalarEvolutionAnalysis>();
    const SCEVAddRecExpr *Course =
        PredicatedScalarEvolution(Evolution, const_cast<Loop &>(L))
            .getAsAddRec(*addressOf(Access));
    const auto *Step =
        Course && Course->getLoop() == &L
            ? dyn_cast<SCEVConstant>(Course->getStepRecurrence(Evolution))
            : nullptr;
    if (!Step || Step->getAPInt().abs().ugt(WidestAccess))
      return std::nullopt;
    return Step->getAPInt().abs().getSExtValue();
  }

  static bool hasOrdering(const Loop &L) {
    return any_of(L.blocks(), [](BasicBlock *Block) {
      return any_of(*Block, [](Instruction &I) {
        return isa<FenceInst>(I) || isWaveBarrier(I);
      });
    });
  }

  /// Whether both go to the same places on every trip, and LLVM can tell those
  /// apart within a lane. It then keeps them in registers.
  bool mayHaveLeft(const Loop &L, Instruction &A, Instruction &B) {
    return isPlainAccess(A) && isPlainAccess(B) &&
           L.isLoopInvariant(*addressOf(A)) &&
           L.isLoopInvariant(*addressOf(B)) && Lanes.distance(A, B).value_or(0);
  }

  /// The same for two pointers into one allocation. The vectorizer tests in
  /// each lane whether they overlap.
  bool mayHaveLeftAfterTest(Instruction &A, Instruction &B) {
    const Loop *L = K.get<LoopAnalysis>().getLoopFor(A.getParent());
    auto AllocationOf = [&](Instruction &Access) -> unsigned {
      const FieldFact *Fact = factOf(*Objects[&Access].front(), K);
      return Fact && isPlainAccess(Access) &&
                     L->isLoopInvariant(*addressOf(Access))
                 ? Fact->Allocation
                 : 0;
    };
    return L && L->isInnermost() && L->contains(&B) && AllocationOf(A) &&
           AllocationOf(A) == AllocationOf(B) && !shareObject(A, B) &&
           !hasOrdering(*L) && conflict(A, B);
  }

  bool mayMeetWhenWidened(const Loop &L, Instruction &A, Instruction &B) {
    constexpr unsigned MostTripsAtOnce = 64;
    if (!L.isInnermost() || !L.getExitingBlock() || !shortStepOf(B, L))
      return false;
    std::optional<int64_t> Step = shortStepOf(A, L);
    unsigned Trips =
        K.get<ScalarEvolutionAnalysis>().getSmallConstantMaxTripCount(&L);
    // A long loop with a fence on each trip would also lose to the widened one.
    if (Step && Trips > MostTripsAtOnce && Lanes.distance(A, B) &&
        K.get<ScalarEvolutionAnalysis>().getSmallConstantTripCount(&L))
      return true;
    Trips = Trips ? std::min(Trips, MostTripsAtOnce) : MostTripsAtOnce;
    return Step && Trips > 1 && Lanes.mayComeClose(A, B, *Step * Trips);
  }

  /// The dominator of \p Block that follows the last branch at which lanes may
  /// part for it; null if there is none.
  BasicBlock *divergentSideOf(BasicBlock *Block) {
    auto [Entry, IsNew] = DivergentSides.try_emplace(Block);
    if (!IsNew)
      return Entry->second;
    for (auto *Side = Dominators[Block]; Side->getIDom();
         Side = Side->getIDom())
      if (BasicBlock *Fork = Side->getIDom()->getBlock();
          K.get<UniformityInfoAnalysis>().hasDivergentTerminator(*Fork) &&
          !PostDominators.dominates(Block, Fork))
        return Entry->second = Side->getBlock();
    return nullptr;
  }

  /// Whether lanes may part on their way to \p Block, after the last dominator
  /// that it shares with \p Other.
  bool divergesFrom(BasicBlock *Other, BasicBlock *Block) {
    BasicBlock *Side = divergentSideOf(Block);
    return Side && !Dominators.dominates(Side, Other);
  }

  /// \p Earlier comes first in reverse post-order.
  void orderPair(Instruction &Earlier, Instruction &Later) {
    BasicBlock *First = Earlier.getParent(), *Second = Later.getParent();
    SmallVector<const Loop *> Around;
    for (const Loop *L = K.get<LoopAnalysis>().getLoopFor(First); L;
         L = L->getParentLoop())
      if (L->contains(Second) && !hasOwnFence(*L) &&
          (shareObject(Earlier, Later) || divergesFrom(L->getHeader(), First) ||
           divergesFrom(L->getHeader(), Second)))
        Around.push_back(L);
    DependsOnLatePasses |= mayHaveLeftAfterTest(Earlier, Later);
    bool IsConditional = divergesFrom(Second, First);
    if ((Around.empty() && !IsConditional) || !conflict(Earlier, Later))
      return;
    for (const Loop *L : Around)
      orderTrips(*L);
    if (!Around.empty() && shareObject(Earlier, Later))
      DependsOnLatePasses |=
          !hasOrdering(*Around.front()) &&
          (mayMeetWhenWidened(*Around.front(), Earlier, Later) ||
           mayHaveLeft(*Around.front(), Earlier, Later));
    if (IsConditional)
      orderBranches(*Dominators.findNearestCommonDominator(First, Second),
                    Earlier, Later);
  }

  /// Makes the lanes that went to \p Earlier rejoin the others before any goes
  /// to \p Later.
  void orderBranches(BasicBlock &Head, Instruction &Earlier,
                     Instruction &Later) {
    SmallVector<BasicBlock *> Path; // Upwards from Later, and below Head.
    for (BasicBlock *Step = Later.getParent(); Step != &Head;
         Step = Dominators[Step]->getIDom()->getBlock())
      Path.push_back(Step);
    BasicBlock *Top = Path.back();
    SmallPtrSet<BasicBlock *, 1> NextTrip{&Head};
    if (!isPotentiallyReachable(Earlier.getParent(), Top, &NextTrip)) {
      // They lie on two sides of a branch. The side that runs first follows
      // from the form of its condition, and the two must not become one access.
      if (!K.get<UniformityInfoAnalysis>().hasDivergentTerminator(Head))
        return;
      FixedBranches.insert(Head.getTerminator());
      for (Instruction *Access : {&Earlier, &Later})
        Barriers.insert(Access), Barriers.insert(Access->getNextNode());
      return;
    }
    // The last place that all of them pass serves for many earlier accesses.
    BasicBlock *Join = *find_if(Path, [&](BasicBlock *Step) {
      return PostDominators.dominates(Step, Top);
    });
    Barriers.insert(Join == Later.getParent() ? &*Join->getFirstInsertionPt()
                                              : Join->getTerminator());
  }

  void orderAllControl() {
    for (const Loop *L : K.get<LoopAnalysis>().getLoopsInPreorder())
      orderTrips(*L);
    for (BasicBlock *Block : Order) {
      Barriers.insert(&*Block->getFirstNonPHIOrDbgOrAlloca());
      Barriers.insert(Block->getTerminator());
      if (K.get<UniformityInfoAnalysis>().hasDivergentTerminator(*Block))
        FixedBranches.insert(Block->getTerminator());
    }
  }

  KernelView &K;
  ReversePostOrderTraversal<Function *> Order{&K.Kernel};
  DominatorTree &Dominators = K.get<DominatorTreeAnalysis>();
  PostDominatorTree &PostDominators = K.get<PostDominatorTreeAnalysis>();
  LaneOverlap Lanes;
  std::optional<Buffers> Memory;
  /// Those that other lanes could see, in reverse post-order.
  std::vector<Instruction *> Accesses;
  DenseMap<Instruction *, SmallVector<const Value *, 2>> Objects;
  SmallPtrSet<const Value *, 8> Written;
  DenseMap<const Loop *, bool> HasOwnFence;
  DenseMap<BasicBlock *, BasicBlock *> DivergentSides;
  /// By the instruction before which each goes.
  SetVector<Instruction *> Fences, Barriers;
  SetVector<Instruction *> FixedBranches;
  bool DependsOnLatePasses = false;
};

} // namespace

bool isWaveBarrier(const Instruction &I) {
  return intrinsicOf(I) == Intrinsic::amdgcn_wave_barrier;
}

PreservedAnalyses groupAddresses(KernelView &K) {
  LinearForms Forms(K);
  // Facts may remove a branch that kept the original's compiler from combining
  // two accesses, so a group stays within one block.
  std::map<std::tuple<BasicBlock *, Value *, std::vector<Term>>, MDNode *>
      Groups;
  for (Instruction &I : instructions(K.Kernel))
    if (Use *Address = addressOf(I); Address && Forms.positionOf(&I)) {
      auto [Base, Offset] = Forms.address(**Address);
      MDNode *&Group = Groups[{I.getParent(), Base, Offset.Terms}];
      Group = Group ? Group : MDNode::getDistinct(I.getContext(), {});
      I.setMetadata(AddressGroup, Group);
    }
  return PreservedAnalyses::all();
}

PreservedAnalyses keepLockStep(KernelView &K) {
  LockStepOrder Order(K);
  // The original's compiler could tell these apart too, and treats them alike.
  Order.orderWithinTrips([](Instruction &A, Instruction &B) {
    return A.hasMetadata(AddressGroup) &&
           A.getMetadata(AddressGroup) == B.getMetadata(AddressGroup);
  });
  Order.orderControl();
  if (Order.dependsOnLatePasses())
    K.report().Refusal =
        "no gain without a risk: lanes may overwrite each "
        "other in a loop that the original may have rearranged";
  Order.insertAll();
  for (Instruction &I : instructions(K.Kernel))
    I.setMetadata(AddressGroup, nullptr);
  return keptBranches(true);
}

bool meetsThroughAliases(KernelView &K) {
  return LockStepOrder(K).meetsThroughAliases();
}

void orderAccesses(KernelView &K) {
  LockStepOrder Order(K);
  Order.orderWithinTrips([&](Instruction &A, Instruction &B) {
    return Order.lanes().distance(A, B) == 0;
  });
  Order.insertAll();
  K.invalidate();
}

} // namespace hone
