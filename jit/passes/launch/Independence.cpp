#include "jit/passes/launch/Independence.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/pins/Opaque.h"
#include "jit/passes/waves/LockStep.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace hone {

static bool isIndependentCall(const CallBase &Call) {
  Intrinsic::ID Id = intrinsicOf(Call);
  if (is_contained(ThreadIds, Id) || is_contained(BlockIds, Id) ||
      Id == Intrinsic::amdgcn_s_barrier ||
      Id == Intrinsic::amdgcn_wave_barrier || Id == Intrinsic::assume ||
      Id == Intrinsic::experimental_noalias_scope_decl || isMarkerCall(Call) ||
      Call.isLifetimeStartOrEnd())
    return true;
  if (const auto *Fill = dyn_cast<MemIntrinsic>(&Call))
    return isPrivate(Fill->getRawDest());
  // A call without arguments reads a register, such as a pointer to the
  // launch's geometry.
  return Id && Call.doesNotAccessMemory() && !Call.isConvergent() &&
         !Call.arg_empty() && Id != Intrinsic::amdgcn_mbcnt_lo &&
         Id != Intrinsic::amdgcn_mbcnt_hi;
}

bool dependsOnWaves(KernelView &K, BlockThreads *Threads) {
  return any_of(instructions(K.Kernel), [&](Instruction &I) {
    if (auto *Call = dyn_cast<CallBase>(&I))
      return !isIndependentCall(*Call);
    if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
      return !commutes(*Update) &&
             (!Threads || Threads->running(*I.getParent()).count() > 1);
    return I.isAtomic() && !isa<FenceInst>(I);
  });
}

/// Whether an instruction from \p First on, and before \p End, passes \p Test.
static bool reaches(BasicBlock *First, BasicBlock *End,
                    function_ref<bool(Instruction &)> Test) {
  df_iterator_default_set<BasicBlock *> Seen;
  Seen.insert(End);
  return any_of(depth_first_ext(First, Seen),
                [&](BasicBlock *Block) { return any_of(*Block, Test); });
}

bool hasDividedBarrier(KernelView &K) {
  auto IsBarrier = [](Instruction &I) {
    return intrinsicOf(I) == Intrinsic::amdgcn_s_barrier;
  };
  return any_of(instructions(K.Kernel), IsBarrier) &&
         any_of(K.Kernel, [&](BasicBlock &Block) {
           if (!K.get<UniformityInfoAnalysis>().hasDivergentTerminator(Block))
             return false;
           auto *Join = K.get<PostDominatorTreeAnalysis>()[&Block]->getIDom();
           auto Waits = [&](BasicBlock *Next) {
             return reaches(Next, Join->getBlock(), IsBarrier);
           };
           auto Acts = [](BasicBlock *Next) {
             return reaches(Next, nullptr,
                            std::mem_fn(&Instruction::mayHaveSideEffects));
           };
           return any_of(successors(&Block), Waits) &&
                  count_if(successors(&Block), Acts) > 1;
         });
}

static bool hasWaveScope(const Instruction &I) {
  return getAtomicSyncScopeID(&I) ==
         I.getContext().getOrInsertSyncScopeID("wavefront");
}

bool sharesWithinBlock(KernelView &K) {
  return any_of(instructions(K.Kernel), IsaPred<FenceInst>) ||
         sharesBetweenWaves(K);
}

bool sharesBetweenWaves(KernelView &K) {
  return any_of(instructions(K.Kernel), [](Instruction &I) {
    return (isa<FenceInst>(I) && !hasWaveScope(I)) || I.isVolatile() ||
           intrinsicOf(I) == Intrinsic::amdgcn_s_barrier ||
           any_of(I.operand_values(), [](Value *V) {
             return V->getType()->isPointerTy() &&
                    (V->getType()->getPointerAddressSpace() ==
                         AMDGPUAS::LOCAL_ADDRESS ||
                     (isa<Constant>(V) && V->stripPointerCasts()
                                                  ->getType()
                                                  ->getPointerAddressSpace() ==
                                              AMDGPUAS::LOCAL_ADDRESS));
           });
  });
}

/// Whether all lanes that may meet at \p Store write the same bytes.
static bool writesOneValue(StoreInst &Store, KernelView &K) {
  return !K.get<UniformityInfoAnalysis>().isDivergentUse(
             Store.getOperandUse(0)) &&
         Store.getAlign() >= sizeOfAccess(Store);
}

// The back end joins stores at constant distances into a wide one, in which a
// lane's first word wins over the second of the lane below.
bool hasOverlappingNeighbours(BasicBlock &Block, LaneOverlap &Overlap) {
  constexpr size_t MaxLookBack = 16;
  SmallVector<Instruction *> Unfenced;
  for (Instruction &I : Block) {
    if (isa<FenceInst>(I))
      Unfenced.clear();
    if (!isa<StoreInst>(I))
      continue;
    for (Instruction *Earlier : ArrayRef(Unfenced).take_back(MaxLookBack))
      if (Overlap.distance(*Earlier, I).value_or(0) &&
          Overlap.mayMeet(*Earlier, I))
        return true;
    Unfenced.push_back(&I);
  }
  return false;
}

SmallVector<StoreInst *> findCollidingStores(KernelView &K,
                                             LaneOverlap &Overlap) {
  SmallVector<StoreInst *> Found;
  for (Instruction &I : instructions(K.Kernel))
    if (auto *Store = dyn_cast<StoreInst>(&I);
        Store && !isPrivate(Store->getPointerOperand()) &&
        !writesOneValue(*Store, K) && Overlap.mayCollide(*Store))
      Found.push_back(Store);
  return Found;
}

bool reliesOnWaves(KernelView &K, LaneOverlap &Overlap) {
  auto IsOrdering = [](Instruction &I) {
    return isWaveBarrier(I) || I.isVolatile() || hasWaveScope(I);
  };
  return any_of(instructions(K.Kernel), IsOrdering) ||
         !findCollidingStores(K, Overlap).empty() ||
         any_of(K.Kernel,
                [&](BasicBlock &Block) {
                  return hasOverlappingNeighbours(Block, Overlap);
                }) ||
         meetsThroughAliases(K);
}

bool readsOnlyIds(KernelView &K) {
  return none_of(instructions(K.Kernel), [](Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || isMarkerCall(I))
      return false;
    // The intrinsics that take nothing and give a pointer lead to the launch's
    // sizes.
    return !intrinsicOf(I) ||
           (Call->arg_empty() && Call->getType()->isPointerTy()) ||
           intrinsicOf(I) == Intrinsic::amdgcn_s_getreg;
  });
}

} // namespace hone
