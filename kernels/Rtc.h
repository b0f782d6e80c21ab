// The baseline of specializing by hand: hipRTC compiles a kernel's own source
// with everything that is known at its launch written in.

#ifndef KERNELS_RTC_H
#define KERNELS_RTC_H

#include "kernels/Harness.h"

namespace kernels {

struct RtcKernel {
  hipFunction_t Function; ///< Takes the original's arguments. Stays loaded.
  double CompileMs;       ///< CPU time.
};

/// Every argument byte that is no address of one of \p Buffers becomes a
/// constant, as do blockDim and gridDim. Pointer arguments get __restrict__,
/// and the kernel gets __launch_bounds__.
RtcKernel compileWithConstants(const Workload &Work, const Launch &Known,
                               const std::vector<void *> &Buffers);

} // namespace kernels

#endif
