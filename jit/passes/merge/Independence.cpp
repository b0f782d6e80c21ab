// When threads may be regrouped.

#include "jit/passes/analysis/Ids.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/merge/Steps.h"
#include "jit/passes/pins/Opaque.h"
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

bool fillsDevice(uint64_t Blocks, uint64_t Waves, const KernelView &K) {
  return K.Spec.ComputeUnits && Blocks >= K.Spec.ComputeUnits &&
         Waves >= uint64_t(K.Spec.ComputeUnits) * GpuLimits::UnitsPerCu;
}

} // namespace hone
