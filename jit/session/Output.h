// Writes to a path that the user has named, which need not be a plain file.

#ifndef HONE_JIT_SESSION_OUTPUT_H
#define HONE_JIT_SESSION_OUTPUT_H

#include "llvm/Support/Error.h"

namespace hone {

/// Replaces a plain file atomically. A link, pipe or device stays what it is,
/// and is written through.
llvm::Error writeOutput(llvm::StringRef Path, llvm::StringRef Contents);

} // namespace hone

#endif
