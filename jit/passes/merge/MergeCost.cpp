// The instructions that merging would leave, by how often they run.

#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/branches/Mask.h"
#include "jit/passes/cost/Chip.h"
#include "jit/passes/cost/Instructions.h"
#include "jit/passes/cost/Likelihood.h"
#include "jit/passes/floats/MathCall.h"
#include "jit/passes/floats/Packed.h"
#include "jit/passes/merge/Steps.h"
#include "jit/passes/pins/Opaque.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace hone {
namespace {

constexpr double ShortMathShare = 0.55;
/// A merged body past this size takes too many registers, and too long to
/// compile.
constexpr double MaxMergedSize = 1500;

/// About what it takes to put the constants of \p I in registers, which
/// sub-threads share. In a loop they are there already.
double movesFor(const Instruction &I) {
  // A comparison or a select has no room for a number beyond these.
  constexpr int64_t LeastInline = -16, MostInline = 64;
  auto IsLiteral = [&](const Value *V) {
    const auto *Number = dyn_cast<ConstantInt>(V);
    return costsMoves(*V) || (Number && isa<ICmpInst, SelectInst>(I) &&
                              (Number->getValue().slt(LeastInline) ||
                               Number->getValue().sgt(MostInline)));
  };
  return 0.6 * count_if(I.operand_values(), IsLiteral);
}

class Estimator {
public:
  Estimator(KernelView &K, LinearForms &Forms, Likelihoods &Odds,
            BlockThreads &Threads, const SubThreads &Shapes,
            ArrayRef<Fork> Forks)
      : K(K), Forms(Forms), Shapes(Shapes), Odds(Odds), Threads(Threads),
        Count(Shapes.Plan.Count) {
    for (const Fork &F : Forks)
      for (ArrayRef<BasicBlock *> Side : F.Sides) {
        Masked.insert(Side.begin(), Side.end());
        if (mayDependOnData(*F.Branch->getCondition()) &&
            !rareSuccessorOf(*F.Branch->getParent()))
          MaskedByData.insert(Side.begin(), Side.end());
      }
  }

  double run() {
    // Each wave starts, loads its arguments and ends.
    double Before = 3 * Count, After = 3, Size = 0;
    DenseMap<BasicBlock *, double> Waves;
    for (DomTreeNode *Node :
         depth_first(K.get<DominatorTreeAnalysis>().getRootNode())) {
      BasicBlock *Block = Node->getBlock();
      double Reaching = Waves[Block] =
          Node->getIDom()
              ? wavesEntering(*Block, Waves[Node->getIDom()->getBlock()])
              : Count;
      double Trips = tripsAround(*Block, K);
      Takers By = takersOf(*Block);
      bool IsRare = isRare(*Block, K);
      for (Instruction &I : *Block) {
        double Moves = Trips > 1 ? 0 : movesFor(I);
        double Cost = mergedCost(I) + Moves;
        // A sub-thread that nobody takes here is folded away.
        if (By.Subs < Count)
          Cost = std::min(Cost, By.Subs * instructionsFor(I) + Moves);
        double Runs =
            IsRare ? 0 : Trips * (isLoopOverhead(I, K) ? LeftByUnrolling : 1);
        Before += Runs * Reaching * By.OldWaves *
                  (instructionsFor(I) * shareOfAccess(I) + Moves);
        After += Runs * By.NewWaves * Cost;
        Size += IsRare ? Cost / 2 : Cost;
      }
    }
    return Size > MaxMergedSize ? HUGE_VAL : After / Before * margin();
  }

private:
  /// Data may send whole waves around code that the estimate has them run,
  /// above all around accesses.
  double margin() const {
    constexpr double ForArithmetic = 1.05, ForAccesses = 1.17;
    if (MaskedByData.empty())
      return 1;
    return any_of(MaskedByData,
                  [](BasicBlock *Block) {
                    return any_of(
                        *Block,
                        std::mem_fn(&Instruction::mayReadOrWriteMemory));
                  })
               ? ForAccesses
               : ForArithmetic;
  }

  /// Who runs a block, as far as their ids tell.
  struct Takers {
    double OldWaves, NewWaves; ///< Shares of all.
    unsigned Subs;
  };

  Takers takersOf(BasicBlock &Block) {
    const ThreadSet &Running = Threads.running(Block);
    if (Running.all())
      return {1, 1, Count};
    unsigned WaveSize = K.Limits.WaveSize, Subs = 0;
    BitVector Old(divideCeil(Running.size(), WaveSize)),
        New(divideCeil(Running.size() / Count, WaveSize));
    for (unsigned Thread : Running.set_bits()) {
      auto [Merged, Sub] = Shapes.Plan.placeOf(Thread, K);
      Old.set(Thread / WaveSize);
      New.set(Merged / WaveSize);
      Subs |= 1U << Sub;
    }
    return {double(Old.count()) / Old.size(), double(New.count()) / New.size(),
            unsigned(popcount(Subs))};
  }

  /// Of the waves that become one, how many entered \p Block. Where only some
  /// did, merging has less to save.
  double wavesEntering(BasicBlock &Block, double Before) {
    BasicBlock *From = Block.getSinglePredecessor();
    auto *Branch = From ? dyn_cast<BranchInst>(From->getTerminator()) : nullptr;
    if (!Branch || !Branch->isConditional() ||
        tripsAround(Block, K) < tripsAround(*From, K) ||
        Threads.valueOf(*Branch->getCondition(), 0) ||
        Threads.running(Block) != Threads.running(*From) ||
        K.get<UniformityInfoAnalysis>().isUniform(Branch->getCondition()))
      return Before;
    constexpr double ShareIfUnknown = 0.75;
    std::optional<double> Share =
        Odds.of(*Branch->getCondition(), Branch->getSuccessor(0) == &Block);
    return std::clamp(Count * Share.value_or(ShareIfUnknown), 1.0, Before);
  }

  /// How much of an instruction \p I takes, with those that it is joined to.
  double shareOfAccess(Instruction &I) { return 1.0 / Neighbours.countAt(I); }

  double accessCost(Instruction &I) {
    auto [Pointer, Mask] = MaskedPointer::of(*addressOf(I));
    Shape Address = Shapes.shapeOf(*Pointer);
    bool IsMasked = Masked.contains(I.getParent());
    if (updatesOnePlace(I, Shapes) && !IsMasked)
      return 1;
    if (!isPlainAccess(I))
      return (2 + BranchCost * IsMasked) * Count;
    if (Address.isShared())
      return isa<LoadInst>(I) ? shareOfAccess(I)
                              : 1 + BranchCost * IsMasked * Count;

    int64_t Size = sizeOfAccess(I);
    bool IsDense = !Address.Varies && std::abs(Address.Stride) == Size;
    // Larger bodies are unrolled less, so their accesses combine less.
    double Cost = IsDense ? divideCeil(Size * Count, Chip::WidestAccess)
                          : Count * std::min(1.0, 1.5 * shareOfAccess(I));
    // Sub-threads' bytes are packed and unpacked, and unaligned LDS goes by
    // twos.
    if (IsDense && Size < 4)
      Cost += isa<LoadInst>(I) ? Count / 2.0 : Count / double(Size);
    if (IsDense && getLoadStoreAddressSpace(&I) == AMDGPUAS::LOCAL_ADDRESS)
      Cost *= 1.5;
    if (!IsMasked)
      return Cost;
    // Sub-threads mostly agree on a test of their ids.
    double Masks = IsDense && !MaskedByData.contains(I.getParent()) ? 1 : Count;
    if (isa<StoreInst>(I))
      return Cost + (BranchCost + 1) * Masks;
    LinearAddress Where = Forms.address(*Pointer);
    if (isReadable(Where, Size, Forms, K))
      return Cost;
    return Cost + Masks * (readableBytes(*Where.Base, K) ? 1 : BranchCost);
  }

  double shuffleCost(Instruction &I) {
    double Cost = 0;
    for (unsigned Sub : seq(Count)) {
      std::optional<MergedShuffle> Merged =
          mergeShuffle(I, Shapes.Plan, Sub, K);
      if (!Merged)
        return HUGE_VAL;
      Cost += Merged->Map.shift() != 0;
    }
    return Cost;
  }

  double mergedCost(Instruction &I) {
    if (isShuffle(I))
      return shuffleCost(I);
    if (intrinsicOf(I) == Intrinsic::amdgcn_s_barrier)
      return Threads.size() > Count * K.Limits.WaveSize;
    if (addressOf(I))
      return accessCost(I);
    if (!Shapes.shapeOf(I).Varies)
      return instructionsFor(I);
    if (I.isTerminator())
      return BranchCost + Count - 1;
    // Where sub-threads meet, a phi becomes selects.
    if (auto *Phi = dyn_cast<PHINode>(&I))
      return any_of(Phi->blocks(),
                    [&](BasicBlock *From) {
                      return Masked.contains(From) &&
                             !Masked.contains(I.getParent());
                    })
                 ? Count
                 : 0;
    if (Count >= MinMathGroup && hasShortMath(K) && MathCall::endingIn(I))
      return ShortMathShare * instructionsFor(I) * Count;
    // A packed instruction cannot hold a constant, and may need a copy.
    return isPackable(I, K) ? 0.6 * Count : instructionsFor(I) * Count;
  }

  KernelView &K;
  LinearForms &Forms;
  const SubThreads &Shapes;
  Likelihoods &Odds;
  BlockThreads &Threads;
  const unsigned Count;
  SmallPtrSet<BasicBlock *, 16> Masked, MaskedByData;
  JoinedAccesses Neighbours{K, Forms};
};

} // namespace

double estimateMerged(KernelView &K, LinearForms &Forms, Likelihoods &Odds,
                      BlockThreads &Threads, const SubThreads &Shapes,
                      ArrayRef<Fork> Forks) {
  return Estimator(K, Forms, Odds, Threads, Shapes, Forks).run();
}

} // namespace hone
