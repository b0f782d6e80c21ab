// Finds what a kernel does to memory, for the check on first use and for
// recordings.

#ifndef HONE_JIT_WORKER_FINDEFFECTS_H
#define HONE_JIT_WORKER_FINDEFFECTS_H

#include "jit/worker/Protocol.h"

namespace hone {

class KernelView;
class PassRunner;

/// Folds the facts, which shows which writes are dead, and bounds the indices
/// of the rest.
void foldForAnalysis(PassRunner &Passes);
/// The effects of a kernel that has been through that.
Effects effectsOf(KernelView &K);

/// The effects in all launches that \p Spec admits. Its kernel must be
/// one that can be specialized.
llvm::Expected<Effects> findEffects(const CodeObject &Original,
                                    const Snapshot &Source,
                                    Specialization Spec);

} // namespace hone

#endif
