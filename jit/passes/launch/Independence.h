// The proofs that threads may be grouped into other waves and blocks.

#ifndef HONE_JIT_PASSES_LAUNCH_INDEPENDENCE_H
#define HONE_JIT_PASSES_LAUNCH_INDEPENDENCE_H

#include "jit/passes/waves/LaneOverlap.h"
#include "llvm/IR/Instructions.h"

namespace hone {

/// Whether the kernel learns of its launch only from the ids that it reads
/// itself, and not through a callee or from memory.
bool readsOnlyIds(KernelView &K);

/// Whether the kernel uses LDS, a barrier, a fence or a volatile access.
bool sharesWithinBlock(KernelView &K);
/// The same, apart from fences that order only the lanes of one wave.
bool sharesBetweenWaves(KernelView &K);

/// Whether the kernel can tell which wave a thread is in, or in which order
/// threads run, other than through plain memory accesses and lifted shuffles.
/// With \p Threads, an atomic that one thread of each block runs does not
/// count.
bool dependsOnWaves(KernelView &K, BlockThreads *Threads);

/// Whether the kernel's accesses may rely on threads that share a wave to stay
/// in one.
bool reliesOnWaves(KernelView &K, LaneOverlap &Overlap);

/// Whether some threads may wait at a barrier while others work elsewhere. That
/// needs them to be in different waves.
bool hasDividedBarrier(KernelView &K);

/// The stores at which the order of the lanes may show.
llvm::SmallVector<llvm::StoreInst *> findCollidingStores(KernelView &K,
                                                         LaneOverlap &Overlap);

/// Whether it may show once neighbouring stores in \p Block are joined.
bool hasOverlappingNeighbours(llvm::BasicBlock &Block, LaneOverlap &Overlap);

} // namespace hone

#endif
