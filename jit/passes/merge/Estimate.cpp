// Whether merging pays: a count of instructions, by how often they run.

#include "jit/passes/Likelihood.h"
#include "jit/passes/Mask.h"
#include "jit/passes/Memory.h"
#include "jit/passes/Opaque.h"
#include "jit/passes/Passes.h"
#include "jit/passes/merge/Steps.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace hone {
namespace {

constexpr double LeftByUnrolling = 0.2;
/// A merged body past this size takes too many registers, and too long to
/// compile.
constexpr double MaxMergedSize = 1500;

/// About what it takes to put the constants of \p I in registers, which lanes
/// share. In a loop they are there already.
double movesFor(const Instruction &I) {
  return 0.5 * count_if(I.operand_values(),
                        [](const Value *V) { return costsMoves(*V); });
}

class Estimator {
public:
  Estimator(Job &J, LinearForms &Forms, const Lanes &Shapes,
            ArrayRef<Fork> Forks)
      : J(J), Forms(Forms), Shapes(Shapes), Count(Shapes.Plan.Count) {
    for (const Fork &F : Forks)
      for (ArrayRef<BasicBlock *> Side : F.Sides)
        Masked.insert(Side.begin(), Side.end());
  }

  double run() {
    // Each wave starts, loads its arguments and ends.
    double Before = 3 * Count, After = 3, Size = 0;
    DenseMap<BasicBlock *, double> Waves;
    for (DomTreeNode *Node :
         depth_first(J.get<DominatorTreeAnalysis>().getRootNode())) {
      BasicBlock *Block = Node->getBlock();
      double Reaching = Waves[Block] =
          Node->getIDom()
              ? wavesEntering(*Block, Waves[Node->getIDom()->getBlock()])
              : Count;
      double Trips = tripsAround(*Block, J);
      for (Instruction &I : *Block) {
        if (needsAllLanes(I) && Masked.contains(Block))
          return HUGE_VAL;
        double Moves = Trips > 1 ? 0 : movesFor(I);
        double Cost = mergedCost(I) + Moves;
        double Runs = Trips * (isLoopOverhead(I) ? LeftByUnrolling : 1);
        Before += Runs * Reaching * (instructionsFor(I) + Moves);
        After += Runs * Cost;
        Size += Cost;
      }
    }
    return Size > MaxMergedSize ? HUGE_VAL : After / Before;
  }

private:
  static bool needsAllLanes(const Instruction &I) {
    return isa<CallBase>(I) && cast<CallBase>(I).isConvergent();
  }

  /// Whether partial unrolling would share \p I among iterations anyway.
  bool isLoopOverhead(Instruction &I) {
    ScalarEvolution &Evolution = J.get<ScalarEvolutionAnalysis>();
    Loop *L = J.get<LoopAnalysis>().getLoopFor(I.getParent());
    if (!L || !L->isInnermost() || !Evolution.getSmallConstantTripCount(L))
      return false;
    return &I == L->getLatchCmpInst() ||
           &I == L->getLoopLatch()->getTerminator() ||
           (I.getType()->isIntegerTy() &&
            isa<SCEVAddRecExpr>(Evolution.getSCEV(&I)));
  }

  /// Of the waves that become one, how many entered \p Block. Where only some
  /// did, merging has less to save.
  double wavesEntering(BasicBlock &Block, double Before) {
    BasicBlock *From = Block.getSinglePredecessor();
    auto *Branch = From ? dyn_cast<BranchInst>(From->getTerminator()) : nullptr;
    if (!Branch || !Branch->isConditional() ||
        tripsAround(Block, J) < tripsAround(*From, J) ||
        J.get<UniformityInfoAnalysis>().isUniform(Branch->getCondition()))
      return Before;
    constexpr double ShareIfUnknown = 0.75;
    std::optional<double> Share = likelihoodOf(
        *Branch->getCondition(), Branch->getSuccessor(0) == &Block, J);
    return std::clamp(Count * Share.value_or(ShareIfUnknown), 1.0, Before);
  }

  double accessCost(Instruction &I) {
    auto [Pointer, Mask] = MaskedPointer::of(*addressOf(I));
    Shape Address = Shapes.shapeOf(*Pointer);
    bool IsMasked = Masked.contains(I.getParent());
    // The back end turns an update of one place by all lanes into a reduction.
    if (!isPlainAccess(I))
      return (2 + BranchCost * IsMasked) * Count;
    if (Address.isShared())
      return isa<LoadInst>(I) ? 1 : 1 + BranchCost * IsMasked * Count;

    constexpr int64_t WidestAccess = 16;
    int64_t Size =
        J.Kernel.getDataLayout().getTypeStoreSize(getLoadStoreType(&I));
    bool IsDense = !Address.Varies && std::abs(Address.Stride) == Size;
    double Cost = IsDense ? divideCeil(Size * Count, WidestAccess) : Count;
    // Lanes of bytes are packed and unpacked, and unaligned LDS goes by twos.
    if (IsDense && Size < 4)
      Cost += isa<LoadInst>(I) ? Count / 2.0 : Count / double(Size);
    if (IsDense && getLoadStoreAddressSpace(&I) == AMDGPUAS::LOCAL_ADDRESS)
      Cost *= 1.5;
    if (!IsMasked)
      return Cost;
    double Masks = IsDense ? 1 : Count;
    if (isa<StoreInst>(I))
      return Cost + (BranchCost + 1) * Masks;
    LinearAddress Place = Forms.address(*Pointer);
    if (isReadable(Place, Size, Forms, J))
      return Cost;
    return Cost + Masks * (readableBytes(*Place.Base, J) ? 1 : BranchCost);
  }

  double mergedCost(Instruction &I) {
    if (addressOf(I))
      return accessCost(I);
    if (!Shapes.shapeOf(I).Varies)
      return instructionsFor(I);
    if (I.isTerminator())
      return BranchCost + Count - 1;
    // Where lanes meet, a phi becomes selects.
    if (auto *Phi = dyn_cast<PHINode>(&I))
      return any_of(Phi->blocks(),
                    [&](BasicBlock *From) {
                      return Masked.contains(From) &&
                             !Masked.contains(I.getParent());
                    })
                 ? Count
                 : 0;
    // A packed instruction cannot hold a constant, and may need a copy.
    return isPackable(I, J) ? 0.6 * Count : instructionsFor(I) * Count;
  }

  Job &J;
  LinearForms &Forms;
  const Lanes &Shapes;
  const unsigned Count;
  SmallPtrSet<BasicBlock *, 16> Masked;
};

} // namespace

double estimateMerged(Job &J, LinearForms &Forms, const Lanes &Shapes,
                      ArrayRef<Fork> Forks) {
  return Estimator(J, Forms, Shapes, Forks).run();
}

} // namespace hone
