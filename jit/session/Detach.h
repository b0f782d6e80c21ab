// Starts a program that the application cannot take for a child of its own.

#ifndef HONE_JIT_SESSION_DETACH_H
#define HONE_JIT_SESSION_DETACH_H

#include "llvm/ADT/ArrayRef.h"
#include <system_error>

namespace hone {

/// Runs the null-terminated \p Arguments in a process group of their own, out
/// of reach of signals meant for the application. \p Files become descriptors
/// 0, 1 and so on, and there are no others. wait() does not know the process or
/// its descendants, and their ends raise no SIGCHLD.
std::error_code spawnDetached(char *const *Arguments, char *const *Environment,
                              llvm::ArrayRef<int> Files);

} // namespace hone

#endif
