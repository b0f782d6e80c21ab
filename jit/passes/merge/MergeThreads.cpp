// After folding, much of a light kernel is what every thread repeats: its
// index, its loop control, and one narrow access for each array. When one
// thread does the work of four neighbours, those happen once, its accesses are
// 16 bytes wide and its arithmetic is packed. The variant is then launched with
// smaller blocks.
//
// Legality: Independence.cpp proves that the kernel cannot tell which wave a
// thread is in, SubThreads.h that each branch can be predicated, and
// StoreOrder.cpp that colliding stores leave the same values. A merged thread
// does each instruction for all its threads before the next, and fences keep
// that order.

#include "jit/passes/Passes.h"
#include "jit/passes/branches/Mask.h"
#include "jit/passes/facts/Geometry.h"
#include "jit/passes/merge/Steps.h"
#include "jit/passes/pins/Pins.h"
#include "jit/passes/waves/LockStep.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Scalar/DCE.h"

using namespace llvm;

namespace hone {
namespace {

constexpr unsigned MaxMerged = 4;
/// The estimate leans against merging, so it need promise only this.
constexpr double RequiredShare = 0.99;

/// Whether threads that share a wave end up in different ones.
bool splitsWaves(MergePlan Plan, const KernelView &K) {
  unsigned Lanes = K.Limits.WaveSize;
  return any_of(seq(*K.launch().blockSize()), [&](unsigned Thread) {
    return Plan.placeOf(Thread, K).first / Lanes !=
           Plan.placeOf(alignDown(Thread, Lanes), K).first / Lanes;
  });
}

/// The share of the instructions that \p Plan leaves; infinite if it cannot be
/// carried out, or would leave the GPU idle.
double shareLeft(KernelView &K, LinearForms &Forms, Likelihoods &Odds,
                 LaneOverlap &Overlap, MergePlan Plan) {
  uint32_t Threads = *K.launch().blockSize();
  uint64_t Blocks = 1;
  for (Bounds Side : K.launch().Grid)
    Blocks = SaturatingMultiply<uint64_t>(Blocks, std::max(Side.Min, 1U));
  uint64_t OldWaves = divideCeil(Threads, K.Limits.WaveSize);
  uint64_t NewWaves = divideCeil(Threads / Plan.Count, K.Limits.WaveSize);
  bool IsForced = K.Spec.Choices.MergeThreads.has_value();
  if (K.launch().Block[Plan.Dimension].Min % Plan.Count ||
      !(IsForced ||
        fillsDevice(Blocks, SaturatingMultiply(Blocks, NewWaves), K)))
    return HUGE_VAL;
  SubThreads Shapes(K, Forms, Plan);
  auto Forks = Shapes.forks();
  if (!Forks || !keepsStoreOrder(K, Shapes, *Forks, Overlap) ||
      (splitsWaves(Plan, K) && reliesOnWaves(K, Overlap)))
    return HUGE_VAL;
  // Lanes of a partly filled wave cost as much as those that work.
  return estimateMerged(K, Forms, Odds, Overlap.threads(), Shapes, *Forks) *
         double(NewWaves * Plan.Count) / double(OldWaves);
}

std::optional<MergePlan> choosePlan(KernelView &K) {
  std::optional<uint32_t> Forced = K.Spec.Choices.MergeThreads;
  if (Forced && *Forced <= 1)
    return std::nullopt;
  LaneOverlap Overlap(K);
  if (!K.launch().blockSize() || dependsOnWaves(K, &Overlap.threads()) ||
      hasDividedBarrier(K) ||
      any_of(instructions(K.Kernel), IsaPred<AllocaInst>))
    return std::nullopt;
  LinearForms Forms(K);
  Likelihoods Odds(K);
  std::optional<MergePlan> Best;
  double Least = Forced ? HUGE_VAL : RequiredShare;
  for (unsigned Count = 2; Count <= MaxMerged; Count *= 2)
    for (unsigned Dimension = 0; Dimension < 2; ++Dimension) {
      if (Forced && Count != Forced)
        continue;
      double Share = shareLeft(K, Forms, Odds, Overlap, {Dimension, Count});

      if (Share < Least) {
        Least = Share;
        Best = {Dimension, Count};
      }
    }
  return Best;
}

/// Sub-thread 0 may be inactive where another's address is derived from its
/// own.
void respellAddresses(KernelView &K) {
  LinearForms Forms(K);
  SmallVector<std::pair<Instruction *, LinearAddress>> Addresses;
  for (Instruction &I : instructions(K.Kernel))
    if (isa<GetElementPtrInst>(I) && I.getType()->isPointerTy())
      if (LinearAddress Address = Forms.address(I); Address.Base != &I)
        Addresses.emplace_back(&I, Address);
  for (auto &[Step, Address] : Addresses)
    Step->replaceAllUsesWith(spellAddress(Address, Step));
  DCEPass().run(K.Kernel, K.analyses());
  K.invalidate();
}

bool removeForks(KernelView &K, MergePlan Plan) {
  LinearForms Forms(K);
  SubThreads Shapes(K, Forms, Plan);
  auto Forks = Shapes.forks();
  if (!Forks || Forks->empty())
    return false;
  predicate(*Forks, Shapes);
  K.invalidate();
  return true;
}

} // namespace

PreservedAnalyses mergeThreads(KernelView &K) {
  std::optional<MergePlan> Plan = choosePlan(K);
  if (!Plan)
    return PreservedAnalyses::all();
  // Threads that exchange values become parts of one thread, whose accesses the
  // compiler could then tell apart and reorder.
  orderAccesses(K);
  respellAddresses(K);
  // Predication forgets facts, so in rare cases it makes more branches fork.
  while (removeForks(K, *Plan))
    ;
  // A divisor that a condition kept from 0 is now computed for idle sub-threads
  // too.
  hidePartialOperands(K.Kernel);
  K.invalidate();
  LinearForms Forms(K);
  SubThreads Shapes(K, Forms, *Plan);
  if (!Shapes.forks())
    report_fatal_error("a fork is left after predication");
  replicate(K, Shapes);

  LaunchShape Coarse = K.launch();
  Bounds &Side = Coarse.Block[Plan->Dimension];
  Side = Bounds::exactly(Side.Min / Plan->Count);
  Coarse.Merged.Threads[Plan->Dimension] = Plan->Count;
  applyGeometry(K, Coarse);
  return changedAnything(true);
}

} // namespace hone
