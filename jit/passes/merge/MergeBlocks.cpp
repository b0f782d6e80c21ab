// A block smaller than a wave leaves lanes idle, and one of a single wave
// leaves no threads to merge. A kernel that uses its ids only as blockIdx.x *
// blockDim.x + threadIdx.x, and shares nothing within a block, runs just as
// well in larger blocks.

#include "jit/passes/Ids.h"
#include "jit/passes/Mask.h"
#include "jit/passes/Memory.h"
#include "jit/passes/Passes.h"
#include "jit/passes/merge/Steps.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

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

/// How many blocks become one.
uint32_t chooseFactor(Job &J) {
  uint32_t Threads = *J.Spec.blockSize();
  uint64_t Rows = uint64_t(J.Spec.Grid[1].Min) * J.Spec.Grid[2].Min;
  for (uint32_t Factor = WantedWaves * J.Limits.WaveSize / Threads; Factor > 1;
       Factor /= 2) {
    uint64_t Blocks = Rows * divideCeil(J.Spec.Grid[0].Min, Factor);
    uint64_t Waves = Blocks * divideCeil(Threads * Factor, J.Limits.WaveSize);
    uint64_t OldWaves =
        Rows * J.Spec.Grid[0].Min * divideCeil(Threads, J.Limits.WaveSize);
    // A last block that is mostly idle must not outweigh the gain.
    if (Blocks >= J.Spec.ComputeUnits && Waves <= OldWaves + OldWaves / 32)
      return Factor;
  }
  return 1;
}

} // namespace

bool mergeBlocks(Job &J) {
  Instruction *Block = findId(J, BlockIds[0]);
  uint32_t Width = J.Spec.Block[0].Min;
  if (!Block || !J.Spec.blockSize() || !J.Spec.Grid[0].isExact() ||
      !J.Spec.ComputeUnits || J.Spec.DynamicLds.Max ||
      J.Spec.Choices.MergeThreads == 1U)
    return false;
  uint32_t Factor = chooseFactor(J), Blocks = J.Spec.Grid[0].Min;
  uint64_t Total = uint64_t(Blocks) * Width;
  Instruction *Thread = findId(J, ThreadIds[0]);
  SetVector<Instruction *> Partial;
  if (Factor == 1 || !Thread || !isUInt<30>(Total) || dependsOnWaves(J) ||
      sharesWithinBlock(J) ||
      !usesGlobalIdOnly(*Thread, *Block, Width, J, Partial))
    return false;

  // Thread t of the new block b stands in as thread t of the old block b *
  // Factor, which has the same global id. Partial sums have new ranges, so
  // what adds them up may wrap or carry.
  SetVector<Instruction *> Changed;
  for (Instruction *I : Partial)
    for (User *U : I->users())
      Changed.insert(cast<Instruction>(U));
  for (Instruction *I : Changed)
    forgetConditions(*I);
  BasicBlock &Entry = J.Kernel.getEntryBlock();
  BasicBlock *Body = SplitBlock(&Entry, Entry.getFirstNonPHIOrDbgOrAlloca());
  IRBuilder<> Builder(Entry.getTerminator());
  Value *First = Builder.CreateMul(Builder.Insert(Block->clone()),
                                   Builder.getInt32(Factor));
  Block->replaceAllUsesWith(First);
  if (Blocks % Factor) {
    Value *Id =
        Builder.CreateAdd(Builder.CreateMul(First, Builder.getInt32(Width)),
                          Builder.Insert(Thread->clone()));
    BasicBlock *Done = BasicBlock::Create(Entry.getContext(), "", &J.Kernel);
    ReturnInst::Create(Entry.getContext(), Done);
    ReplaceInstWithInst(
        Entry.getTerminator(),
        BranchInst::Create(Body, Done,
                           Builder.CreateICmpULT(Id, Builder.getInt32(Total))));
  }

  J.Spec.Block[0] = Bounds::exactly(Width * Factor);
  J.Spec.Grid[0] = Bounds::exactly(divideCeil(Blocks, Factor));
  J.Result.Merged.Blocks[0] = Factor;
  applyGeometry(J);
  return true;
}

} // namespace hone
