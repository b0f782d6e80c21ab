// What the two ways of joining blocks share: how many to join, and the launch
// that results.

#include "jit/passes/Ids.h"
#include "jit/passes/Passes.h"
#include "jit/passes/merge/Steps.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace hone {

BlockPlan planBlocks(unsigned Dimension, uint32_t Most, const Job &J) {
  Bounds Along = J.Spec.Grid[Dimension];
  uint32_t Threads = J.Spec.blockSize().value_or(0);
  if (J.Info.MayPoll || !Along.isExact() || !J.Spec.ComputeUnits ||
      J.Spec.Choices.MergeThreads == 1U ||
      !isUInt<30>(uint64_t(Along.Min) * J.Spec.Block[Dimension].Min))
    return {Dimension, 1};
  double Rows = 1;
  for (auto [D, Side] : enumerate(J.Spec.Grid))
    Rows *= D == Dimension ? 1 : Side.Min;
  uint64_t OldWaves =
      Along.Min * divideCeil(Threads, uint64_t(J.Limits.WaveSize));
  for (uint32_t Count = Most; Count > 1; Count /= 2) {
    uint64_t Blocks = divideCeil(Along.Min, Count);
    uint64_t Waves = Blocks * divideCeil(Threads * Count, J.Limits.WaveSize);
    // A last block that is mostly idle must not outweigh the gain.
    if (Rows * double(Blocks) >= J.Spec.ComputeUnits && Count / 2 < Along.Min &&
        Waves <= OldWaves + OldWaves / 32)
      return {Dimension, Count};
  }
  return {Dimension, 1};
}

/// Ends the threads that the last block has to spare.
static void endSpareThreads(BlockPlan Plan, Job &J) {
  unsigned D = Plan.Dimension;
  uint32_t Width = J.Spec.Block[D].Min;
  BasicBlock &Entry = J.Kernel.getEntryBlock();
  BasicBlock *Body = SplitBlock(&Entry, Entry.getFirstNonPHIOrDbgOrAlloca());
  IRBuilder<> Builder(Entry.getTerminator());
  Value *First = Builder.CreateMul(readId(Builder, BlockIds[D]),
                                   Builder.getInt32(Width * Plan.Count));
  Value *Works = Builder.CreateICmpULT(
      Builder.CreateAdd(First, readId(Builder, ThreadIds[D])),
      Builder.getInt32(J.Spec.Grid[D].Min * Width));
  BasicBlock *Done = BasicBlock::Create(Entry.getContext(), "", &J.Kernel);
  ReturnInst::Create(Entry.getContext(), Done);
  ReplaceInstWithInst(Entry.getTerminator(),
                      BranchInst::Create(Body, Done, Works));
}

void joinBlocks(BlockPlan Plan, Job &J) {
  Bounds &Block = J.Spec.Block[Plan.Dimension];
  Bounds &Grid = J.Spec.Grid[Plan.Dimension];
  if (Grid.Min % Plan.Count)
    endSpareThreads(Plan, J);
  Block = Bounds::exactly(Block.Min * Plan.Count);
  Grid = Bounds::exactly(divideCeil(Grid.Min, Plan.Count));
  J.Result.Merged.Blocks[Plan.Dimension] = Plan.Count;
  applyGeometry(J);
}

} // namespace hone
