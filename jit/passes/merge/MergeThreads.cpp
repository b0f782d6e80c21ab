// After folding, much of a light kernel is what every thread repeats: its
// index, its loop control, and one narrow access for each array. When one
// thread does the work of four neighbours, those happen once, its accesses are
// 16 bytes wide and its arithmetic is packed. The variant is then launched with
// smaller blocks.
//
// Legality: Independence.cpp proves that the kernel cannot tell which wave a
// thread is in, Lanes.h that each branch can be predicated, and StoreOrder.cpp
// that colliding stores leave the same values. A merged thread does each
// instruction for all its threads before the next, and fences keep that order.

#include "jit/passes/Mask.h"
#include "jit/passes/Passes.h"
#include "jit/passes/merge/Steps.h"
#include "jit/passes/pins/Pins.h"
#include "jit/passes/waves/LockStep.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace hone {
namespace {

constexpr unsigned MaxMerged = 4;
/// The estimate leans against merging, so it need promise only this.
constexpr double RequiredShare = 0.99;

/// Whether threads that share a wave end up in different ones.
bool splitsWaves(MergePlan Plan, const Job &J) {
  unsigned Lanes = J.Limits.WaveSize;
  return any_of(seq(*J.Spec.blockSize()), [&](unsigned Thread) {
    return Plan.placeOf(Thread, J).first / Lanes !=
           Plan.placeOf(alignDown(Thread, Lanes), J).first / Lanes;
  });
}

/// The share of the instructions that \p Plan leaves; infinite if it cannot be
/// carried out, or would leave the GPU idle.
double shareLeft(Job &J, LinearForms &Forms, Likelihoods &Odds,
                 LaneOverlap &Overlap, MergePlan Plan) {
  uint32_t Threads = *J.Spec.blockSize();
  uint64_t Blocks = 1;
  for (Bounds Side : J.Spec.Grid)
    Blocks = SaturatingMultiply<uint64_t>(Blocks, std::max(Side.Min, 1U));
  uint64_t OldWaves = divideCeil(Threads, J.Limits.WaveSize);
  uint64_t NewWaves = divideCeil(Threads / Plan.Count, J.Limits.WaveSize);
  bool IsForced = J.Spec.Choices.MergeThreads.has_value();
  if (J.Spec.Block[Plan.Dimension].Min % Plan.Count ||
      !(IsForced ||
        fillsDevice(Blocks, SaturatingMultiply(Blocks, NewWaves), J)))
    return HUGE_VAL;
  Lanes Shapes(J, Forms, Plan);
  auto Forks = Shapes.forks();
  if (!Forks || !keepsStoreOrder(J, Shapes, *Forks, Overlap) ||
      (splitsWaves(Plan, J) && reliesOnWaves(J, Overlap)))
    return HUGE_VAL;
  // Lanes of a partly filled wave cost as much as those that work.
  return estimateMerged(J, Forms, Odds, Overlap.threads(), Shapes, *Forks) *
         double(NewWaves * Plan.Count) / double(OldWaves);
}

std::optional<MergePlan> choosePlan(Job &J) {
  std::optional<uint32_t> Forced = J.Spec.Choices.MergeThreads;
  if (Forced && *Forced <= 1)
    return std::nullopt;
  LaneOverlap Overlap(J);
  if (!J.Spec.blockSize() || dependsOnWaves(J, &Overlap.threads()) ||
      hasDividedBarrier(J) ||
      any_of(instructions(J.Kernel), IsaPred<AllocaInst>))
    return std::nullopt;
  LinearForms Forms(J);
  Likelihoods Odds(J);
  std::optional<MergePlan> Best;
  double Least = Forced ? HUGE_VAL : RequiredShare;
  for (unsigned Count = 2; Count <= MaxMerged; Count *= 2)
    for (unsigned Dimension = 0; Dimension < 2; ++Dimension) {
      if (Forced && Count != Forced)
        continue;
      double Share = shareLeft(J, Forms, Odds, Overlap, {Dimension, Count});

      if (Share < Least) {
        Least = Share;
        Best = {Dimension, Count};
      }
    }
  return Best;
}

/// Lane 0 may be inactive where another lane's address is derived from its own.
void respellAddresses(Job &J) {
  LinearForms Forms(J);
  SmallVector<std::pair<Instruction *, LinearAddress>> Addresses;
  for (Instruction &I : instructions(J.Kernel))
    if (isa<GetElementPtrInst>(I) && I.getType()->isPointerTy())
      if (LinearAddress Address = Forms.address(I); Address.Base != &I)
        Addresses.emplace_back(&I, Address);
  for (auto &[Step, Address] : Addresses)
    Step->replaceAllUsesWith(spellAddress(Address, Step));
  J.forgetAnalyses();
  J.runLlvm("dce");
}

bool removeForks(Job &J, MergePlan Plan) {
  LinearForms Forms(J);
  Lanes Shapes(J, Forms, Plan);
  auto Forks = Shapes.forks();
  if (!Forks || Forks->empty())
    return false;
  predicate(*Forks, Shapes);
  J.forgetAnalyses();
  return true;
}

} // namespace

bool mergeThreads(Job &J) {
  J.runLlvm("loop-simplify");
  std::optional<MergePlan> Plan = choosePlan(J);
  if (!Plan)
    return false;
  // Threads that exchange values become parts of one thread, whose accesses the
  // compiler could then tell apart and reorder.
  orderAccesses(J);
  respellAddresses(J);
  // Predication forgets facts, so in rare cases it makes more branches fork.
  while (removeForks(J, *Plan))
    ;
  // A divisor that a condition kept from 0 is now computed for idle lanes too.
  hidePartialOperands(J.Kernel);
  J.forgetAnalyses();
  LinearForms Forms(J);
  Lanes Shapes(J, Forms, *Plan);
  if (!Shapes.forks())
    report_fatal_error("a fork is left after predication");
  replicate(J, Shapes);

  Bounds &Side = J.Spec.Block[Plan->Dimension];
  Side = Bounds::exactly(Side.Min / Plan->Count);
  J.Result.Merged.Threads[Plan->Dimension] = Plan->Count;
  applyGeometry(J);
  return true;
}

} // namespace hone
