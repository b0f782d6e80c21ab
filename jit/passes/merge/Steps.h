// The steps of thread merging. MergeThreads.cpp has their order.

#ifndef HONE_JIT_PASSES_MERGE_STEPS_H
#define HONE_JIT_PASSES_MERGE_STEPS_H

#include "jit/passes/Likelihood.h"
#include "jit/passes/merge/Lanes.h"

namespace hone {

// Independence.cpp

/// Whether the kernel can tell which wave a thread is in, or in which order
/// threads run, other than through plain memory accesses.
bool dependsOnWaves(Job &J);

/// Whether some threads may wait at a barrier while others work elsewhere. That
/// needs them to be in different waves.
bool hasDividedBarrier(Job &J);

/// Whether a device still has work for all its execution units when it runs
/// this many blocks and waves.
bool fillsDevice(uint64_t Blocks, uint64_t Waves, const Job &J);

// Estimate.cpp

/// Executed instructions after merging, as a share of those before.
double estimateMerged(Job &J, LinearForms &Forms, Likelihoods &Odds,
                      const Lanes &Shapes, llvm::ArrayRef<Fork> Forks);

// Predicate.cpp

/// Makes all lanes take both sides of each fork together, under masks.
void predicate(llvm::ArrayRef<Fork> Forks, const Lanes &Shapes);

// Replicate.cpp

/// Whether \p I is an atomic that can stand for those of all lanes.
bool updatesOnePlace(const llvm::Instruction &I, const Lanes &Shapes);

/// Whether the device does two lanes of \p I in one instruction.
bool isPackable(const llvm::Instruction &I, const Job &J);

/// Spells out the lanes. The kernel must have no forks.
void replicate(Job &J, const Lanes &Shapes);

} // namespace hone

#endif
