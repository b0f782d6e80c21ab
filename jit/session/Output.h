// Writes to a path that the user has named, which need not be a plain file, and
// may be a slip: `hone run --report ./app input` names the program.

#ifndef HONE_JIT_SESSION_OUTPUT_H
#define HONE_JIT_SESSION_OUTPUT_H

#include "llvm/Support/Error.h"

namespace hone {

/// An output replaces only an empty file, or an earlier one of its kind.
struct OutputKind {
  llvm::StringLiteral Name;
  /// Such a file starts with the one, and has the other near its start.
  llvm::StringLiteral Start, Mark;
};

/// Fails as writeOutput would, so that this is known before a long job.
llvm::Error checkOutput(llvm::StringRef Path, const OutputKind &Kind);

/// Whether \p Path is a plain file or none, which a second write would replace.
bool isReplaced(llvm::StringRef Path);

/// Replaces a plain file atomically. A link, pipe or device stays what it is,
/// and is written through.
llvm::Error writeOutput(llvm::StringRef Path, const OutputKind &Kind,
                        llvm::StringRef Contents);

} // namespace hone

#endif
