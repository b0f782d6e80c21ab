// Tells a kernel the shape of its launch.

#ifndef HONE_JIT_PASSES_FACTS_GEOMETRY_H
#define HONE_JIT_PASSES_FACTS_GEOMETRY_H

#include "jit/passes/KernelView.h"

namespace hone {

/// Makes \p Launch the kernel's launch, and gives its ids and attributes those
/// bounds. This invalidates all analyses.
void applyGeometry(KernelView &K, LaunchShape Launch);

} // namespace hone

#endif
