// What the two ways of joining blocks share: how many to join, and the launch
// that results.

#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/facts/Geometry.h"
#include "jit/passes/merge/Steps.h"

using namespace llvm;

namespace hone {

BlockPlan planBlocks(unsigned Dimension, uint32_t Most, const KernelView &K) {
  Bounds Along = K.launch().Grid[Dimension];
  uint32_t Threads = K.launch().blockSize().value_or(0);
  if (K.Info.MayPoll || !Along.isExact() || !K.Spec.ComputeUnits ||
      K.Spec.Choices.MergeThreads == 1U ||
      !isUInt<30>(uint64_t(Along.Min) * K.launch().Block[Dimension].Min))
    return {Dimension, 1};
  double Rows = 1;
  for (auto [D, Side] : enumerate(K.launch().Grid))
    Rows *= D == Dimension ? 1 : Side.Min;
  uint64_t OldWaves =
      Along.Min * divideCeil(Threads, uint64_t(K.Limits.WaveSize));
  for (uint32_t Count = Most; Count > 1; Count /= 2) {
    uint64_t Blocks = divideCeil(Along.Min, Count);
    uint64_t Waves = Blocks * divideCeil(Threads * Count, K.Limits.WaveSize);
    // A last block that is mostly idle must not outweigh the gain.
    if (Rows * double(Blocks) >= K.Spec.ComputeUnits && Count / 2 < Along.Min &&
        Waves <= OldWaves + OldWaves / 32)
      return {Dimension, Count};
  }
  return {Dimension, 1};
}

/// Ends the threads that the last block has to spare.
static void endSpareThreads(BlockPlan Plan, KernelView &K) {
  unsigned D = Plan.Dimension;
  uint32_t Width = K.launch().Block[D].Min;
  IRBuilder<> Builder(startOf(K.Kernel));
  Value *First = Builder.CreateMul(readId(Builder, BlockIds[D]),
                                   Builder.getInt32(Width * Plan.Count));
  Value *Works = Builder.CreateICmpULT(
      Builder.CreateAdd(First, readId(Builder, ThreadIds[D])),
      Builder.getInt32(K.launch().Grid[D].Min * Width));
  endThreadsUnless(*cast<Instruction>(Works));
}

void joinBlocks(BlockPlan Plan, KernelView &K) {
  LaunchShape Joined = K.launch();
  Bounds &Block = Joined.Block[Plan.Dimension];
  Bounds &Grid = Joined.Grid[Plan.Dimension];
  if (Grid.Min % Plan.Count)
    endSpareThreads(Plan, K);
  Block = Bounds::exactly(Block.Min * Plan.Count);
  Grid = Bounds::exactly(divideCeil(Grid.Min, Plan.Count));
  Joined.Merged.Blocks[Plan.Dimension] = Plan.Count;
  applyGeometry(K, Joined);
}

} // namespace hone
