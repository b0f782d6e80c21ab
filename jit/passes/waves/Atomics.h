// Atomics that several lanes of a wave make on one address.

#ifndef HONE_JIT_PASSES_WAVES_ATOMICS_H
#define HONE_JIT_PASSES_WAVES_ATOMICS_H

#include "jit/passes/KernelView.h"

namespace hone {

/// Whether the back end has atomics of several lanes to combine.
bool hasSharedAtomics(KernelView &K);

} // namespace hone

#endif
