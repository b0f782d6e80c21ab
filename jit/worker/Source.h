// Builds a code object from HIP source text, as hipcc with the plugin would.

#ifndef HONE_JIT_WORKER_SOURCE_H
#define HONE_JIT_WORKER_SOURCE_H

#include "jit/worker/Protocol.h"

namespace hone {

/// The error carries the compiler's diagnostics.
llvm::Expected<CompileReply> compileSource(llvm::StringRef Text,
                                           const SourceRequest &What);

} // namespace hone

#endif
