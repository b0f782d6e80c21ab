// A block of a few threads still takes a whole wave. Several such blocks can
// share one, whatever they do with their ids: each gets its own part of the
// lanes and its own copy of the LDS, and a barrier within one wave holds nobody
// up.
//
// Legality: the kernel cannot poll, and has no atomic whose order shows and no
// operation on a wave but shuffles within a block. A block's threads stay in
// one wave, in their order.

#include "jit/passes/Compatibility.h"
#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/merge/Steps.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ReplaceConstant.h"

using namespace llvm;

namespace hone {
namespace {

/// With more in one wave, some execution units would have none.
uint64_t maxPackedLds(const KernelView &K) {
  return K.Limits.MaxBlockLdsBytes / GpuLimits::UnitsPerCu;
}

/// Dynamic LDS is one variable under any number of names.
struct LdsPart {
  SmallVector<GlobalVariable *, 1> Names;
  uint64_t Bytes;
  Align Alignment;

  /// Copies that lie a multiple of all banks apart would always conflict.
  uint64_t stride(const KernelView &K) const {
    uint64_t Stride = alignTo(Bytes, Alignment);
    return Stride % (4ULL * K.Limits.LdsBanks) ? Stride
                                               : Stride + Alignment.value();
  }
};

SmallVector<LdsPart> ldsPartsOf(KernelView &K) {
  SmallVector<LdsPart> Parts;
  // The device hands out LDS in pieces, and some programs live on the slack.
  constexpr uint64_t Piece = 512;
  LdsPart Dynamic{
      {}, alignTo(std::max(K.Spec.DynamicLds.Max, 1U), Piece), Align(16)};
  const DataLayout &Layout = dataLayoutOf(K.Kernel);
  for (GlobalVariable &Variable : ldsVariablesOf(*K.Kernel.getParent())) {
    if (!Variable.isConstantUsed())
      continue;
    Type *Ty = Variable.getValueType();
    Align Alignment =
        Layout.getValueOrABITypeAlignment(Variable.getAlign(), Ty);
    if (!Variable.isDeclaration()) {
      Parts.push_back({{&Variable}, Layout.getTypeAllocSize(Ty), Alignment});
      continue;
    }
    Dynamic.Names.push_back(&Variable);
    Dynamic.Alignment = std::max(Dynamic.Alignment, Alignment);
  }
  if (!Dynamic.Names.empty())
    Parts.push_back(Dynamic);
  return Parts;
}

/// The shuffle's map for all blocks of a wave; none if it leaves its block.
std::optional<LaneMap> packedMap(const Instruction &Shuffle, BlockPlan Plan,
                                 const KernelView &K) {
  // A block's lanes lie side by side only if no later dimension is in use.
  for (Bounds Side : drop_begin(K.launch().Block, Plan.Dimension + 1))
    if (Side.Min > 1)
      return std::nullopt;
  unsigned Threads = *K.launch().blockSize();
  LaneMap Old = laneMapOf(Shuffle), New(K.Limits.WaveSize);
  for (unsigned Lane : seq(Threads * Plan.Count)) {
    unsigned Source = Old.Sources[Lane % Threads];
    if (Source < Threads)
      New.connect(Lane, alignDown(Lane, Threads) + Source);
    else if (Source != LaneMap::Unused)
      return std::nullopt;
  }
  return New.isRegular() ? std::optional(New) : std::nullopt;
}

std::optional<BlockPlan> choosePlan(KernelView &K, ArrayRef<LdsPart> Lds) {
  uint64_t LdsBytes = 0;
  for (const LdsPart &Part : Lds)
    LdsBytes += Part.stride(K);
  uint32_t Most = K.Limits.WaveSize / *K.launch().blockSize();
  while (Most > 1 && Most * LdsBytes + K.Spec.DynamicLds.Max > maxPackedLds(K))
    Most /= 2;

  BlockPlan Best{0, 1};
  for (unsigned Dimension : seq(3)) {
    BlockPlan Plan = planBlocks(Dimension, Most, K);
    if (Plan.Count > Best.Count &&
        all_of(instructions(K.Kernel), [&](Instruction &I) {
          return !isShuffle(I) || packedMap(I, Plan, K);
        }))
      Best = Plan;
  }
  return Best.Count > 1 ? std::optional(Best) : std::nullopt;
}

void copyLds(const LdsPart &Part, Value *Slot, uint32_t Count,
             IRBuilder<> &Builder, KernelView &K) {
  uint64_t Stride = Part.stride(K);
  GlobalVariable *Copies = createLdsVariable(
      *K.Kernel.getParent(), Count * Stride, Part.Alignment, "hone.packed");
  Value *Own = Builder.CreatePtrAdd(
      Copies, Builder.CreateMul(Slot, Builder.getInt32(Stride)));
  for (GlobalVariable *Name : Part.Names) {
    convertUsersOfConstantsToInstructions({Name});
    Name->removeDeadConstantUsers();
    Name->replaceUsesWithIf(Own, [&](Use &U) {
      auto *I = dyn_cast<Instruction>(U.getUser());
      return I && I->getFunction() == &K.Kernel;
    });
    if (Name->use_empty())
      Name->eraseFromParent();
  }
}

} // namespace

PreservedAnalyses packBlocks(KernelView &K) {
  if (!K.launch().blockSize() ||
      2 * *K.launch().blockSize() > K.Limits.WaveSize ||
      K.launch().Merged.Blocks != Merging().Blocks ||
      dependsOnWaves(K, nullptr))
    return PreservedAnalyses::all();
  SmallVector<LdsPart> Lds = ldsPartsOf(K);
  std::optional<BlockPlan> Plan = choosePlan(K, Lds);
  if (!Plan)
    return PreservedAnalyses::all();
  for (Instruction &I : instructions(K.Kernel))
    if (isShuffle(I))
      if (std::optional<LaneMap> Map = packedMap(I, *Plan, K))
        rewriteShuffle(I, I.getOperand(0), *Map);

  unsigned D = Plan->Dimension;
  SmallVector<Instruction *> OldIds;
  for (Instruction &I : instructions(K.Kernel))
    if (is_contained({ThreadIds[D], BlockIds[D]}, intrinsicOf(I)))
      OldIds.push_back(&I);
  IRBuilder<> Builder(&*K.Kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value *Width = Builder.getInt32(K.launch().Block[D].Min);
  Value *Thread = readId(Builder, ThreadIds[D]);
  Value *Slot = Builder.CreateUDiv(Thread, Width);
  Value *OldThread = Builder.CreateURem(Thread, Width);
  Value *OldBlock =
      Builder.CreateAdd(Builder.CreateMul(readId(Builder, BlockIds[D]),
                                          Builder.getInt32(Plan->Count)),
                        Slot);
  Builder.SetInsertPoint(cast<Instruction>(OldBlock));
  for (const LdsPart &Part : Lds)
    copyLds(Part, Slot, Plan->Count, Builder, K);
  for (Instruction *Id : OldIds) {
    Id->replaceAllUsesWith(intrinsicOf(*Id) == ThreadIds[D] ? OldThread
                                                            : OldBlock);
    Id->eraseFromParent();
  }
  joinBlocks(*Plan, K);
  return changedAnything(true);
}

} // namespace hone
