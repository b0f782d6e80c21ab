// A block smaller than a wave leaves lanes idle, and one of a single wave
// leaves no threads to merge. A kernel that uses its ids only as blockIdx.x *
// blockDim.x + threadIdx.x, and shares nothing within a block, runs just as
// well in larger blocks.
//
// Legality: each thread keeps its global id. The kernel cannot poll, uses no
// LDS, fence or operation on a wave, and either keeps each wave together or is
// proved not to rely on that.

#include "jit/passes/Ids.h"
#include "jit/passes/Mask.h"
#include "jit/passes/Memory.h"
#include "jit/passes/Passes.h"
#include "jit/passes/merge/Steps.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace hone {
namespace {

/// Four waves, so that four threads can merge.
constexpr uint32_t WantedWaves = 4;

Instruction *findId(Job &J, Intrinsic::ID Id) {
  for (Instruction &I : J.Kernel.getEntryBlock())
    if (intrinsicOf(I) == Id)
      return &I;
  return nullptr;
}

bool sharesWithinBlock(Job &J) {
  return any_of(instructions(J.Kernel), [](Instruction &I) {
    return isa<FenceInst>(I) || I.isVolatile() ||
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

/// Whether threads that share a wave may end up in different ones, or in
/// another order.
bool regroupsWaves(const Job &J) {
  uint32_t Width = J.Spec.Block[0].Min, Lanes = J.Limits.WaveSize;
  return Width % Lanes && (Lanes % Width || J.Spec.blockSize() != Width);
}

/// Whether the ids reach nothing but sums in which they have the ratio \p
/// Width. Those on the way are added to \p Partial.
bool usesGlobalIdOnly(Instruction &Thread, Instruction &Block, int64_t Width,
                      Job &J, SetVector<Instruction *> &Partial) {
  LinearForms Forms(J);
  Partial.insert(&Thread);
  Partial.insert(&Block);
  for (size_t Next = 0; Next < Partial.size(); ++Next)
    for (User *U : Partial[Next]->users()) {
      if (!U->getType()->isIntegerTy(32) && !U->getType()->isIntegerTy(64))
        return false;
      int64_t ThreadScale = 0, BlockScale = 0;
      for (const Term &T : Forms.modular(*U).Terms) {
        if (T.Variable == U ||
            (T.Variable != &Thread && T.Variable != &Block &&
             Partial.contains(dyn_cast<Instruction>(T.Variable))))
          return false;
        ThreadScale += T.Variable == &Thread ? T.Scale : 0;
        BlockScale += T.Variable == &Block ? T.Scale : 0;
      }
      // A larger thread id would take `blockDim.x - 1 - threadIdx.x` below 0.
      if (ThreadScale < 0 && isa<ZExtInst>(U))
        return false;
      if (BlockScale != ThreadScale * Width)
        Partial.insert(cast<Instruction>(U));
    }
  return true;
}

} // namespace

void mergeBlocks(Job &J) {
  Instruction *Block = findId(J, BlockIds[0]),
              *Thread = findId(J, ThreadIds[0]);
  std::optional<uint32_t> Threads = J.Spec.blockSize();
  if (!Block || !Thread || !Threads || J.Spec.DynamicLds.Max)
    return;
  BlockPlan Plan = planBlocks(0, WantedWaves * J.Limits.WaveSize / *Threads, J);
  SetVector<Instruction *> Partial;
  if (Plan.Count == 1 || dependsOnWaves(J, nullptr) || sharesWithinBlock(J) ||
      !usesGlobalIdOnly(*Thread, *Block, J.Spec.Block[0].Min, J, Partial))
    return;
  if (LaneOverlap Overlap(J); regroupsWaves(J) && reliesOnWaves(J, Overlap))
    return;

  // Thread t of the new block b stands in as thread t of the old block b *
  // Count, which has the same global id. Partial sums have new ranges, so
  // what adds them up may wrap or carry.
  SetVector<Instruction *> Changed;
  for (Instruction *I : Partial)
    for (User *U : I->users())
      Changed.insert(cast<Instruction>(U));
  for (Instruction *I : Changed)
    forgetConditions(*I);
  IRBuilder<> Builder(Block);
  Block->replaceAllUsesWith(Builder.CreateMul(readId(Builder, BlockIds[0]),
                                              Builder.getInt32(Plan.Count)));
  joinBlocks(Plan, J);
}

} // namespace hone
