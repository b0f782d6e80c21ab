// Where the lanes of a wave update one place, the back end first combines their
// values. That wastes a dozen instructions if only one lane is there, and for
// floats it takes eight for each lane.
//
// Legality: the original combined this atomic too, and the chain adds the same
// floats in the same order. It runs only where a ballot finds the wave full.

#include "jit/passes/waves/Atomics.h"
#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/pins/Pins.h"
#include "jit/passes/waves/BlockThreads.h"
#include "jit/passes/waves/Dpp.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace hone {

/// The most lanes of any one wave that may run \p I.
static unsigned mostLanesAt(Instruction &I, BlockThreads &Threads,
                            const KernelView &K) {
  SmallVector<unsigned> Lanes(divideCeil(Threads.size(), K.Limits.WaveSize));
  for (unsigned Thread : Threads.running(*I.getParent()).set_bits())
    ++Lanes[Thread / K.Limits.WaveSize];
  return *max_element(Lanes);
}

bool hasSharedAtomics(KernelView &K) {
  BlockThreads Threads(K);
  return any_of(instructions(K.Kernel), [&](Instruction &I) {
    return isa<AtomicRMWInst>(I) && mostLanesAt(I, Threads, K) > 1;
  });
}

static bool sumsFloatsOfLanes(Instruction &I) {
  auto *Update = dyn_cast<AtomicRMWInst>(&I);
  return Update && Update->getOperation() == AtomicRMWInst::FAdd &&
         Update->use_empty() && !Update->isVolatile() &&
         (I.getType()->isFloatTy() || I.getType()->isDoubleTy()) &&
         combiningOf(*Update) == Combining::Sum;
}

/// Each lane in turn adds its value to the sum of the lane below. The last ends
/// up with the bits that the back end's loop gives.
static void chainIfWaveIsFull(AtomicRMWInst &Update, unsigned Lanes) {
  IRBuilder<> Builder(&Update);
  Value *Active = Builder.CreateIntrinsic(
      Intrinsic::amdgcn_ballot, Builder.getInt64Ty(), Builder.getTrue());
  Instruction *IfFull, *Otherwise;
  SplitBlockAndInsertIfThenElse(
      Builder.CreateICmpEQ(Active, Builder.getInt64(UINT64_MAX)),
      Update.getIterator(), &IfFull, &Otherwise);
  Update.moveBefore(*Otherwise->getParent(), Otherwise->getIterator());

  Builder.SetInsertPoint(IfFull);
  Value *Own = Update.getValOperand(), *Sum = Own;
  for (unsigned Lane = 1; Lane < Lanes; ++Lane)
    Sum = Builder.CreateFAdd(createDpp(Builder, Sum, DppWaveFromBelow), Own);
  Value *IsLast =
      Builder.CreateICmpEQ(createLaneId(Builder), Builder.getInt32(Lanes - 1));
  Builder.SetInsertPoint(SplitBlockAndInsertIfThen(
      IsLast, IfFull->getIterator(), /*Unreachable=*/false));
  auto *Once = cast<AtomicRMWInst>(Update.clone());
  setCombining(*Once, Combining::None);
  Once->setOperand(1, Sum);
  Builder.Insert(Once);
}

PreservedAnalyses chainFloatAtomics(KernelView &K) {
  // Each chain adds up to 1.5 KB of code.
  constexpr size_t MaxChains = 12;
  if (K.has("+gfx10-insts") || !K.has("+dpp"))
    return PreservedAnalyses::all();
  BlockThreads Threads(K);
  SmallVector<AtomicRMWInst *> Chosen;
  for (Instruction &I : instructions(K.Kernel))
    if (sumsFloatsOfLanes(I) && mostLanesAt(I, Threads, K) == K.Limits.WaveSize)
      Chosen.push_back(cast<AtomicRMWInst>(&I));
  if (Chosen.empty() || Chosen.size() > MaxChains)
    return PreservedAnalyses::all();
  for (AtomicRMWInst *Update : Chosen)
    chainIfWaveIsFull(*Update, K.Limits.WaveSize);
  return changedAnything(true);
}

} // namespace hone
