// Finds Hone's own files. A build tree and an installed tree have the same
// layout, and either may be moved.

#ifndef HONE_JIT_SESSION_INSTALLATION_H
#define HONE_JIT_SESSION_INSTALLATION_H

#include "llvm/ADT/StringRef.h"
#include <string>

namespace hone {

/// Such as "0.1.0".
llvm::StringRef version();

/// The absolute path of \p Relative in the tree that holds the program or
/// library that this code is linked into. The file need not exist.
std::string installedPath(llvm::StringRef Relative);

inline std::string pluginPath() {
  return installedPath("lib/libhone-plugin.so");
}
inline std::string libraryPath() { return installedPath("lib/libhone.so"); }
inline std::string workerPath() { return installedPath("bin/hone-worker"); }

} // namespace hone

#endif
