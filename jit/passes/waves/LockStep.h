// Keeps the order in which the lanes of a wave access memory.

#ifndef HONE_JIT_PASSES_WAVES_LOCKSTEP_H
#define HONE_JIT_PASSES_WAVES_LOCKSTEP_H

#include "jit/passes/KernelView.h"

namespace hone {

/// Puts a fence between any accesses at which two lanes may meet, for lanes
/// that are about to become one thread.
void orderAccesses(KernelView &K);

/// Whether \p I makes the lanes of a wave meet, for keep-lock-step or the
/// program.
bool isWaveBarrier(const llvm::Instruction &I);

/// Whether a lane may touch, through one pointer, what another writes through a
/// second. Such accesses keep their order without a fence, so none shows it.
bool meetsThroughAliases(KernelView &K);

} // namespace hone

#endif
