// The client of hone-worker, the process in which LLVM compiles variants.

#ifndef HONE_JIT_SESSION_WORKER_H
#define HONE_JIT_SESSION_WORKER_H

#include "jit/worker/Protocol.h"
#include <mutex>

namespace hone {

struct WorkerLimits {
  uint64_t Seconds = 60;             ///< For one compile.
  uint64_t MemoryBytes = 4ULL << 30; ///< 0 for no limit.
};

/// The process starts with the first compile, and again after one that it did
/// not survive. Only cancel and abandon may be called during another call.
class Worker {
public:
  explicit Worker(WorkerLimits Limits = {}) : Limits(Limits) {}
  ~Worker() { stop(); }

  /// Compiles the kernel of \p Original that \p Spec names. The error is the
  /// reason to show: the compiler's refusal, or what happened to the process.
  llvm::Expected<Variant> compile(const CodeObject &Original,
                                  const Specialization &Spec,
                                  const CompileOptions &Options = {});

  /// As compile, but only a failure of the process is an error.
  llvm::Expected<CompileReply> ask(const CodeObject &Original,
                                   const CompileRequest &Request);

  /// Ends the process, which frees its memory. Returns its wait status.
  int stop();
  /// Makes the running compile and all later ones fail at once.
  void cancel();
  /// For a forked child: lets go of the parent's worker.
  void abandon();

private:
  llvm::Error start();
  llvm::Expected<CompileReply> exchange(const CodeObject &Original,
                                        const CompileRequest &Request);
  llvm::Error explain(llvm::Error Cause);

  WorkerLimits Limits;
  std::mutex Lock; ///< Orders cancel against start and stop.
  bool IsCancelled = false;
  int Process = 0, Socket = -1;
  int Output = -1; ///< An in-memory file that takes what the process prints.
  std::optional<uint64_t> SentObject; ///< The hash of the one that it holds.
};

} // namespace hone

#endif
