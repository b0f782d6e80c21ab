// Kernel names for a terminal. Those of Kokkos, RAJA or rocPRIM run to many
// lines, and what tells them apart is the functor somewhere in the middle.

#ifndef HONE_TOOLS_REPORT_BRIEFNAME_H
#define HONE_TOOLS_REPORT_BRIEFNAME_H

#include "llvm/ADT/StringRef.h"

namespace hone {

/// \p Name if it has at most 80 characters. Otherwise the template arguments
/// from outside the kernel's namespace, as in "main::'lambda'(int) in forall",
/// or else both of its ends.
std::string briefName(llvm::StringRef Name);

} // namespace hone

#endif
