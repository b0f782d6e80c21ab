// What a program that repeats short launches on a stream would gain by
// capturing them as a graph, whose kernels Hone can fuse.

#ifndef HONE_TOOLS_REPORT_GRAPHGAIN_H
#define HONE_TOOLS_REPORT_GRAPHGAIN_H

#include "runtime/core/Report.h"

namespace hone {

struct GraphGain {
  uint64_t Kernels = 0, Launches = 0; ///< Those that are short and repeated.
  double Us = 0;                      ///< What they took on the device.
  uint64_t Sequence = 0; ///< About how many launches one graph would hold.
  double SavedUs = 0;

  /// None unless it would be a good part of the run's time.
  static std::optional<GraphGain> estimate(const Report &Run);
  std::string describe() const;
};

} // namespace hone

#endif
