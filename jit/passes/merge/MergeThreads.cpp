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
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/branches/Mask.h"
#include "jit/passes/cost/Choice.h"
#include "jit/passes/cost/TimeModel.h"
#include "jit/passes/facts/Geometry.h"
#include "jit/passes/merge/Steps.h"
#include "jit/passes/pins/Pins.h"
#include "jit/passes/waves/LockStep.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Scalar/DCE.h"

using namespace llvm;

namespace hone {
namespace {

constexpr StringLiteral MergePass = "merge-threads";
constexpr unsigned MaxMerged = 4;
/// Merging must promise to take no more than this share of the time.
constexpr double RequiredShare = 0.995;
/// A launch whose memory takes this share of its time has nothing to gain.
constexpr double OnlyMemory = 0.955;

/// Whether threads that share a wave end up in different ones.
bool splitsWaves(MergePlan Plan, const KernelView &K) {
  unsigned Lanes = K.Limits.WaveSize;
  return any_of(seq(*K.launch().blockSize()), [&](unsigned Thread) {
    return Plan.placeOf(Thread, K).first / Lanes !=
           Plan.placeOf(alignDown(Thread, Lanes), K).first / Lanes;
  });
}

class MergePlanner {
public:
  MergePlanner(KernelView &K, LaneOverlap &Overlap) : K(K), Overlap(Overlap) {}

  std::optional<MergePlan> choose() {
    std::optional<uint32_t> Forced = K.Spec.Choices.MergeThreads;
    std::optional<MergePlan> Best;
    TimeEstimate Now = Model.estimate(Model.currentPlan());
    if (!Forced && !K.isForced(MergePass) &&
        Now[Resource::Memory] > OnlyMemory * Now.cycles())
      return std::nullopt;
    double Least = HUGE_VAL;
    for (unsigned Count = 2; Count <= MaxMerged; Count *= 2)
      for (unsigned Dimension : seq(2))
        if (Forced.value_or(Count) == Count)
          if (double Cycles = cyclesWith({Dimension, Count}); Cycles < Least) {
            Least = Cycles;
            Best = {Dimension, Count};
          }
    if (Best && !Forced &&
        !isWorthwhile(K, MergePass, Least / Now.cycles(), RequiredShare))
      return std::nullopt;
    return Best;
  }

private:
  /// Infinite if \p Plan cannot be carried out.
  double cyclesWith(MergePlan Plan) {
    // A block of one wave would only leave lanes idle.
    bool SavesWaves =
        *K.launch().blockSize() > Plan.Count / 2 * K.Limits.WaveSize;
    if (K.launch().Block[Plan.Dimension].Min % Plan.Count ||
        !(SavesWaves || K.Spec.Choices.MergeThreads))
      return HUGE_VAL;
    SubThreads Shapes(K, Forms, Plan);
    auto Forks = Shapes.forks();
    if (!Forks || !keepsStoreOrder(K, Shapes, *Forks, Overlap) ||
        (splitsWaves(Plan, K) && reliesOnWaves(K, Overlap)))
      return HUGE_VAL;
    LaunchPlan Merged = Model.currentPlan();
    Merged.SubThreads = Plan.Count;
    Merged.InstructionShare =
        estimateMerged(K, Forms, Odds, Overlap.threads(), Shapes, *Forks);
    if (std::isinf(Merged.InstructionShare))
      return HUGE_VAL;
    // Only sub-threads in y are not next to each other already.
    if (Plan.Dimension)
      Merged.Place = [Count = Plan.Count,
                      Width = Merged.Launch.Block[0]](Dim3 Block, Dim3 Thread) {
        uint32_t InRows = Thread[1] % Count * Width + Thread[0];
        return ThreadPlace{
            Block,
            {InRows / Count,
             uint32_t(alignDown(Thread[1], Count)) + InRows % Count,
             Thread[2]}};
      };
    SmallPtrSet<BasicBlock *, 16> Forked;
    for (const Fork &F : *Forks)
      for (ArrayRef<BasicBlock *> Side : F.Sides)
        Forked.insert(Side.begin(), Side.end());
    for (const TimeModel::Access &A : Model.accesses())
      if (!mayBeJoined(*A.I, Shapes, Forked.contains(A.I->getParent())))
        Merged.OneByOne.insert(A.I);
    return Model.estimate(Merged).cycles();
  }

  /// Whether the sub-threads' copies of \p Access may become one instruction.
  bool mayBeJoined(Instruction &Access, const SubThreads &Shapes,
                   bool IsForked) {
    auto [Pointer, Mask] = MaskedPointer::of(*addressOf(Access));
    if (Shapes.shapeOf(*Pointer).Varies)
      return false;
    return !(IsForked || (Mask && Shapes.shapeOf(*Mask).Varies)) ||
           (isa<LoadInst>(Access) &&
            isReadable(Forms.address(*Pointer), sizeOfAccess(Access), Forms,
                       K));
  }

  KernelView &K;
  LaneOverlap &Overlap;
  LinearForms Forms{K};
  Likelihoods Odds{K};
  TimeModel Model{K};
};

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
  std::optional<uint32_t> Forced = K.Spec.Choices.MergeThreads;
  if (!K.launch().blockSize() || (Forced ? *Forced <= 1 : !K.Spec.ComputeUnits))
    return PreservedAnalyses::all();
  LaneOverlap Overlap(K);
  if (dependsOnWaves(K, &Overlap.threads()) || hasDividedBarrier(K))
    return K.report().noteMissed(MergePass,
                                 "it can tell which wave a thread is in");
  if (any_of(instructions(K.Kernel), IsaPred<AllocaInst>))
    return K.report().noteMissed(MergePass,
                                 "it has an array in scratch memory");
  std::optional<MergePlan> Plan = MergePlanner(K, Overlap).choose();
  if (!Plan)
    return K.report().noteMissed(MergePass,
                                 "no way that is legal would be faster");
  K.report().noteApplied(
      MergePass, formatv("each thread does the work of {0}", Plan->Count));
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
