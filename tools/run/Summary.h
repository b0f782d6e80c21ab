// The lines with which `hone run` ends.

#ifndef HONE_TOOLS_RUN_SUMMARY_H
#define HONE_TOOLS_RUN_SUMMARY_H

#include "runtime/core/Report.h"

namespace hone {

/// \p Signal is the one that ended the command, or 0.
std::string summarizeRun(const Report &Run, int Signal);

} // namespace hone

#endif
