// A call can reach HIP without passing libhone's definition: from a library
// opened with RTLD_DEEPBIND, through dlvsym, or through a pointer taken early.
// A release, copy, capture or update that went unseen would make facts wrong.
// Every function that HIP exports jumps through one table, which it keeps for
// profilers, so Hone catches such calls there.

#ifndef HONE_RUNTIME_HIP_ENTRIES_DISPATCHTABLE_H
#define HONE_RUNTIME_HIP_ENTRIES_DISPATCHTABLE_H

namespace hone {

/// From now on, each function that libhone defines gets all calls of its name,
/// but for the registration of fat binaries. False if HIP has no such table.
/// Call it once.
bool hookDispatchTable();

} // namespace hone

#endif
