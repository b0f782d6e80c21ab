// Describes one launch for the planner of fusions.

#ifndef HONE_JIT_WORKER_FINDFOOTPRINT_H
#define HONE_JIT_WORKER_FINDFOOTPRINT_H

#include "jit/worker/Protocol.h"

namespace hone {

/// For the kernel of \p Original that the request names, or else for its
/// transfer. The error says why that cannot be fused.
llvm::Expected<Footprint> findFootprint(const CodeObject &Original,
                                        const Snapshot &Source,
                                        const CompileRequest &Request);

} // namespace hone

#endif
