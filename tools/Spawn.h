// Runs the user's command with libhone preloaded.

#ifndef HONE_TOOLS_SPAWN_H
#define HONE_TOOLS_SPAWN_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace hone {

/// Waits for \p Command, passing on the signals that this process is sent, and
/// returns its wait status. It gets this process's files and environment.
llvm::Expected<int> runPreloaded(llvm::ArrayRef<std::string> Command);

/// The exit status for a wait status. If a signal ended the command, it ends
/// this process too.
int endLike(int WaitStatus);

} // namespace hone

#endif
