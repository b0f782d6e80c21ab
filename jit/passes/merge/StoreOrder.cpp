// Where several lanes of a wave store to one place at once, the highest wins,
// and programs rely on it. A merged thread makes one store for each thread that
// it stands for, so a low thread's store may come after a high one's. These are
// the proofs that it makes no difference.

#include "jit/passes/analysis/Memory.h"
#include "jit/passes/merge/Steps.h"
#include "jit/passes/waves/LockStep.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace hone {
namespace {

/// Whether the threads of each wave that run \p Store all take the same place
/// in their merged threads, and so still store together.
bool runsInOnePlace(StoreInst &Store, MergePlan Plan, BlockThreads &Threads,
                    const KernelView &K) {
  SmallDenseMap<unsigned, unsigned> PlaceInWave;
  return all_of(
      Threads.running(*Store.getParent()).set_bits(), [&](unsigned Thread) {
        unsigned Place = Plan.placeOf(Thread, K).second;
        return PlaceInWave.try_emplace(Thread / K.Limits.WaveSize, Place)
                   .first->second == Place;
      });
}

/// Whether the low bits of its address keep each place in a merged thread from
/// the others. Only threads that still store together can then meet.
bool keepsPlacesApart(StoreInst &Store, const SubThreads &Shapes,
                      KernelView &K) {
  auto [Base, Offset] = Shapes.offsetOf(*Store.getPointerOperand());
  auto *Definition = dyn_cast<Instruction>(Base);
  if (Offset.Varies ||
      (Definition && !argumentOffsetOf(*Base->stripPointerCasts(), K)))
    return false;
  int64_t Period = 1LL << Offset.KnownBits, Size = sizeOfAccess(Store);
  return all_of(seq(1U, Shapes.Plan.Count), [&](unsigned Places) {
    int64_t Gap = mod(Offset.Stride * Places, Period);
    return Gap >= Size && Period - Gap >= Size;
  });
}

} // namespace

bool keepsStoreOrder(KernelView &K, const SubThreads &Shapes,
                     ArrayRef<Fork> Forks, LaneOverlap &Overlap) {
  auto IsForked = [&](const Instruction &I) {
    return any_of(Forks, [&](const Fork &F) {
      return is_contained(F.Sides[0], I.getParent()) ||
             is_contained(F.Sides[1], I.getParent());
    });
  };
  auto KeepsOrder = [&](StoreInst *Store) {
    // Here the last place overwrites all others, in every merged thread.
    bool LastPlaceWins = Shapes.Plan.Dimension == 0 && !IsForked(*Store) &&
                         Shapes.shapeOf(*Store->getPointerOperand()).isShared();
    return LastPlaceWins || keepsPlacesApart(*Store, Shapes, K) ||
           runsInOnePlace(*Store, Shapes.Plan, Overlap.threads(), K);
  };
  // Predication would run the sides of a branch in an order of its own.
  auto HasOrderedSides = [](const Fork &F) {
    return all_of(F.Sides, [](ArrayRef<BasicBlock *> Side) {
      return any_of(Side,
                    [](BasicBlock *B) { return any_of(*B, isWaveBarrier); });
    });
  };
  return all_of(findCollidingStores(K, Overlap), KeepsOrder) &&
         none_of(Forks, HasOrderedSides) &&
         none_of(K.Kernel, [&](BasicBlock &Block) {
           return hasOverlappingNeighbours(Block, Overlap);
         });
}

} // namespace hone
