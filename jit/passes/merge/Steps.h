// The steps of thread merging. MergeThreads.cpp has their order.

#ifndef HONE_JIT_PASSES_MERGE_STEPS_H
#define HONE_JIT_PASSES_MERGE_STEPS_H

#include "jit/passes/cost/Likelihood.h"
#include "jit/passes/launch/Independence.h"
#include "jit/passes/merge/SubThreads.h"
#include "jit/passes/waves/LaneOverlap.h"
#include "jit/passes/waves/Shuffle.h"

namespace hone {

// BlockPlan.cpp

/// Count neighbouring blocks along one dimension of the grid become one.
struct BlockPlan {
  unsigned Dimension;
  uint32_t Count;
};

/// Joins \p Most blocks, or fewer if the GPU would be left idle.
BlockPlan planBlocks(unsigned Dimension, uint32_t Most, const KernelView &K);

/// Changes the launch. The kernel must already expect the new ids.
void joinBlocks(BlockPlan Plan, KernelView &K);

// StoreOrder.cpp

/// Whether threads that store to one place leave the same value when merged.
bool keepsStoreOrder(KernelView &K, const SubThreads &Shapes,
                     llvm::ArrayRef<Fork> Forks, LaneOverlap &Overlap);

// MergedShuffles.cpp

/// What one sub-thread reads in a shuffle: sub-thread From of the lanes in Map.
struct MergedShuffle {
  unsigned From;
  LaneMap Map;
};

/// None if no one shuffle can do it.
std::optional<MergedShuffle> mergeShuffle(const llvm::Instruction &Shuffle,
                                          MergePlan Plan, unsigned Sub,
                                          const KernelView &K);

// MergeCost.cpp

/// Executed instructions after merging, as a share of those before.
double estimateMerged(KernelView &K, LinearForms &Forms, Likelihoods &Odds,
                      BlockThreads &Threads, const SubThreads &Shapes,
                      llvm::ArrayRef<Fork> Forks);

// Predicate.cpp

/// Makes all sub-threads take both sides of each fork together, under masks.
void predicate(llvm::ArrayRef<Fork> Forks, const SubThreads &Shapes);

// Replicate.cpp

/// Whether \p I is an atomic that can stand for those of all sub-threads.
bool updatesOnePlace(const llvm::Instruction &I, const SubThreads &Shapes);

/// Spells out the sub-threads. The kernel must have no forks.
void replicate(KernelView &K, const SubThreads &Shapes);

} // namespace hone

#endif
