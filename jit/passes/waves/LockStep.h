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

} // namespace hone

#endif
