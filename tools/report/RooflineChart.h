// The roofline of benchmarks: what each version computes in a second, against
// what it computes for each byte, under the lines of the GPU's peaks.

#ifndef HONE_TOOLS_REPORT_ROOFLINECHART_H
#define HONE_TOOLS_REPORT_ROOFLINECHART_H

#include "runtime/tune/Bench.h"

namespace hone {

/// The markup of a chart for each GPU that has a launch to place, which takes
/// its work and some floating-point arithmetic.
std::vector<std::string>
renderRooflines(llvm::ArrayRef<LaunchTimings> Launches);

} // namespace hone

#endif
