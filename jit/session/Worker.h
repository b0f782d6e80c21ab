// The client of hone-worker, the process in which LLVM compiles variants.

#ifndef HONE_JIT_SESSION_WORKER_H
#define HONE_JIT_SESSION_WORKER_H

#include "jit/session/ChildProcess.h"

namespace hone {

struct WorkerLimits {
  uint64_t Seconds = 60;             ///< For one compile.
  uint64_t MemoryBytes = 4ULL << 30; ///< 0 for no limit.
};

class Worker : public ChildProcess {
public:
  explicit Worker(WorkerLimits Limits = {});

  /// Compiles the kernel of \p Original that \p Spec names. The error is the
  /// reason to show: the compiler's refusal, or what happened to the process.
  llvm::Expected<Variant> compile(const CodeObject &Original,
                                  const Specialization &Spec,
                                  const CompileOptions &Options = {});

  /// As compile, but only a failure of the process is an error.
  llvm::Expected<CompileReply> ask(const CodeObject &Original,
                                   const CompileRequest &Request);

  /// Builds a code object, with its snapshot, from HIP source text.
  llvm::Expected<CompileReply> askSource(llvm::StringRef Text,
                                         const SourceRequest &What);

private:
  llvm::Expected<CompileReply> send(const CompileRequest &Request,
                                    llvm::StringRef Object);

  WorkerLimits Limits;
  uint64_t SentObject = 0; ///< The hash of the one that the process holds.
};

} // namespace hone

#endif
