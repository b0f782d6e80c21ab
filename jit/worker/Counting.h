// Builds a kernel that also counts its work, for the roofline of `hone bench`.

#ifndef HONE_JIT_WORKER_COUNTING_H
#define HONE_JIT_WORKER_COUNTING_H

#include "jit/model/Variant.h"

namespace hone {

/// The kernel of \p Spec as it was built, which also fills in the Counters at
/// the device address \p CountersAt.
llvm::Expected<Variant> compileCounting(const CodeObject &Original,
                                        const Snapshot &Source,
                                        const Specialization &Spec,
                                        uint64_t CountersAt);

} // namespace hone

#endif
