// Estimates how long launches take alone and fused, from the compiler's figures
// for each. The unit of time is the fixed cost of a launch, which is left out.

#ifndef HONE_RUNTIME_CORE_FUSION_FUSIONCOST_H
#define HONE_RUNTIME_CORE_FUSION_FUSIONCOST_H

#include "runtime/core/fusion/Planner.h"

namespace hone {

/// What the launches of \p Group take in one kernel; infinity if they do not
/// fit into one.
double timeOf(const PlannedGroup &Group,
              llvm::ArrayRef<FusionCandidate> Sequence,
              const FusionTarget &Target);

/// Whether the fixed cost of its launch is too small a part of its time to
/// matter.
bool isHeavy(const Footprint &Launch, uint32_t ComputeUnits);

} // namespace hone

#endif
