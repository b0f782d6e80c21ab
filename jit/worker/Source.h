// Builds a code object from HIP source text, as hipcc with the plugin would.

#ifndef HONE_JIT_WORKER_SOURCE_H
#define HONE_JIT_WORKER_SOURCE_H

#include "jit/worker/Protocol.h"

namespace llvm {
class Module;
} // namespace llvm

namespace hone {

/// The error carries the compiler's diagnostics.
llvm::Expected<CompileReply> compileSource(llvm::StringRef Text,
                                           const SourceRequest &What);

/// Builds all of the code object \p Object again, from its embedded bitcode.
llvm::Expected<CompileReply> rebuildWithPlugin(llvm::StringRef Object);

/// Optimizes a module from clang's front end with the plugin, and makes a code
/// object of it.
llvm::Expected<std::string> buildWithPlugin(llvm::Module &M,
                                            llvm::StringRef Target);

/// Builds CheckKernel for a target ID.
llvm::Expected<Variant> compileCheckKernel(llvm::StringRef Target);

/// Compiles \p M as it stands, and links it into a code object.
llvm::Expected<std::string> runBackEnd(const llvm::Module &M,
                                       llvm::StringRef Target);

} // namespace hone

#endif
