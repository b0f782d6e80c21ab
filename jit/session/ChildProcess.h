// A process that answers messages, for work that may crash or hang.

#ifndef HONE_JIT_SESSION_CHILDPROCESS_H
#define HONE_JIT_SESSION_CHILDPROCESS_H

#include "jit/worker/Protocol.h"
#include <mutex>

namespace hone {

/// The process starts with the first exchange, and again after one that it did
/// not survive. It is no child to wait(). Only cancel and abandon may be called
/// during another call.
class ChildProcess {
public:
  struct Program {
    const char *Role; ///< What messages call it.
    std::string Path, Argument;
    /// Whether the tools that this process preloads follow it into the child.
    bool KeepsPreloads = false;
  };

  explicit ChildProcess(Program What) : What(std::move(What)) {}
  ~ChildProcess() { stop(); }

  /// Sends a message to the child's standard input and waits for its answer.
  /// After an error, which says what happened to it, the process is gone.
  llvm::Expected<Message> exchange(llvm::StringRef Text, llvm::StringRef Object,
                                   uint64_t Seconds);
  bool isRunning() const { return Lifeline >= 0; }

  /// Ends the process, which frees its memory. Returns its status, as a shell
  /// gives it.
  int stop();
  /// Makes the running exchange and all later ones fail at once.
  void cancel();
  /// For a forked child: lets go of the parent's process.
  void abandon();

protected:
  /// Stops the process, and adds what is known of its end to \p Cause.
  llvm::Error explain(llvm::Error Cause, uint64_t Seconds);

private:
  llvm::Error start();
  std::error_code spawn();

  Program What;
  std::mutex Lock; ///< Orders cancel against start and stop.
  bool IsCancelled = false;
  int Socket = -1;
  int Lifeline = -1; ///< The process lives for as long as this is open.
  int Output = -1;   ///< An in-memory file that takes what the process prints.
};

} // namespace hone

#endif
