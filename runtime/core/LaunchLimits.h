// The geometries that a kernel may be launched with, through HIP's module API.
// Other launches go to HIP unchanged, to fail as they would.

#ifndef HONE_RUNTIME_CORE_LAUNCHLIMITS_H
#define HONE_RUNTIME_CORE_LAUNCHLIMITS_H

#include "jit/model/Specialization.h"

namespace hone {

struct LaunchLimits {
  /// Why \p Shape is beyond them; null if it is not.
  const char *obstacleIn(const Geometry &Shape) const {
    const auto &[Grid, Block, Lds] = Shape;
    // Some versions of HIP limit launches from modules to this.
    if (Grid[1] - 1 >= UINT16_MAX || Grid[2] - 1 >= UINT16_MAX)
      return "its grid was empty, or had over 65535 blocks in y or z";
    if ((Block[0] | Block[1] | Block[2]) >> 11 ||
        uint64_t(Block[0] * Block[1]) * Block[2] - 1 >= MaxBlockSize)
      return "its block was empty, or larger than its __launch_bounds__ or the "
             "GPU allow; test hipGetLastError after the launch";
    if (Grid[0] - 1 >= INT32_MAX || uint64_t(Grid[0]) * Block[0] > UINT32_MAX)
      return "its grid was empty, or had 2^32 threads or more in x";
    if (Lds > MaxDynamicLds)
      return "it asked for more shared memory than the GPU has";
    return nullptr;
  }

  uint32_t MaxBlockSize = 1024, MaxDynamicLds = 1 << 16;
};

} // namespace hone

#endif
