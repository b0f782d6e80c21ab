// A block smaller than a wave leaves lanes idle, and one of a single wave
// leaves no threads to merge. A kernel that uses its ids only as blockIdx.x *
// blockDim.x + threadIdx.x, and shares nothing within a block, runs just as
// well in larger blocks.
//
// Legality: each thread keeps its global id. The kernel cannot poll, uses no
// LDS, fence or operation on a wave, and either keeps each wave together or is
// proved not to rely on that.

#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/branches/Mask.h"
#include "jit/passes/merge/Steps.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace hone {
namespace {

/// Four waves, so that four threads can merge.
constexpr uint32_t WantedWaves = 4;

Instruction *findId(KernelView &K, Intrinsic::ID Id) {
  for (Instruction &I : K.Kernel.getEntryBlock())
    if (intrinsicOf(I) == Id)
      return &I;
  return nullptr;
}

/// Whether threads that share a wave may end up in different ones, or in
/// another order.
bool regroupsWaves(const KernelView &K) {
  uint32_t Width = K.launch().Block[0].Min, Lanes = K.Limits.WaveSize;
  return Width % Lanes && (Lanes % Width || K.launch().blockSize() != Width);
}

/// Whether the ids reach nothing but sums in which they have the ratio \p
/// Width. Those on the way are added to \p Partial.
bool usesGlobalIdOnly(Instruction &Thread, Instruction &Block, int64_t Width,
                      KernelView &K, SetVector<Instruction *> &Partial) {
  LinearForms Forms(K);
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

PreservedAnalyses mergeBlocks(KernelView &K) {
  Instruction *Block = findId(K, BlockIds[0]),
              *Thread = findId(K, ThreadIds[0]);
  std::optional<uint32_t> Threads = K.launch().blockSize();
  if (!Block || !Thread || !Threads || K.Spec.DynamicLds.Max)
    return PreservedAnalyses::all();
  BlockPlan Plan = planBlocks(0, WantedWaves * K.Limits.WaveSize / *Threads, K);
  SetVector<Instruction *> Partial;
  if (Plan.Count == 1 || dependsOnWaves(K, nullptr) || sharesWithinBlock(K) ||
      !usesGlobalIdOnly(*Thread, *Block, K.launch().Block[0].Min, K, Partial))
    return PreservedAnalyses::all();
  if (LaneOverlap Overlap(K); regroupsWaves(K) && reliesOnWaves(K, Overlap))
    return PreservedAnalyses::all();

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
  joinBlocks(Plan, K);
  return changedAnything(true);
}

} // namespace hone
