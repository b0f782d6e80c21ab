// Finds which bytes each thread of a launch may touch.

#ifndef HONE_JIT_WORKER_FINDACCESSES_H
#define HONE_JIT_WORKER_FINDACCESSES_H

#include "jit/model/Footprint.h"
#include "jit/passes/analysis/LinearForm.h"

namespace hone {

/// All accesses to memory that outlasts the launch, but for reads of arguments
/// and device variables. The geometry must be known, and no call be left.
std::vector<AccessPattern> findAccesses(KernelView &K);

/// The C in `blockIdx * blockDim + threadIdx + C` of dimension \p D, if \p I is
/// such a sum.
std::optional<int64_t> distanceFromGlobalId(llvm::Instruction &I, unsigned D,
                                            LinearForms &Forms,
                                            const Geometry &Shape);

} // namespace hone

#endif
