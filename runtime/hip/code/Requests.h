// The process's requests for variants: the session that answers them, how many
// are open, and the profile that carries them into the next run.

#ifndef HONE_RUNTIME_HIP_CODE_REQUESTS_H
#define HONE_RUNTIME_HIP_CODE_REQUESTS_H

#include "jit/session/Session.h"
#include "runtime/core/Log.h"
#include "runtime/core/Profile.h"

namespace hone {

/// Thread-safe.
class Requests {
public:
  Requests(const Settings &Set, TaskThread &Home, DeviceLoader &Loader);

  /// Reads the profile. Must come before recall and remember.
  void start() { Hot.emplace(Cache, program_invocation_short_name); }
  /// Stops the home thread and the workers, and saves the profile.
  void finish();
  /// For a forked child.
  void abandon() { Jit.abandon(); }

  /// What earlier runs left for the kernels named \p Symbol, newest first.
  llvm::ArrayRef<Remembered> recall(llvm::StringRef Symbol) const {
    return Hot->recall(Symbol);
  }
  void remember(Remembered Entry);
  /// Builds a whole code object, or with \p IsCached takes it from the cache.
  /// Uses a worker of its own, so that it neither waits for variants nor delays
  /// them.
  llvm::Expected<CompileReply>
  buildSource(llvm::StringRef Text, const SourceRequest &What, bool IsCached);
  /// Only the first failure is shown.
  void warnOfCache(llvm::Error Problem);

  /// Counts a request; false if the process has too many variants.
  bool begin();
  void end();
  /// So many variants have been unloaded.
  void forget(size_t Count);
  unsigned pending();
  /// Waits until none is pending.
  void await();
  /// A short program would never get to keep its variants, so its exit waits
  /// for up to \p Longest.
  void linger(std::chrono::steady_clock::duration Longest);
  /// How long to wait for an answer from the cache, or from a compile, which
  /// may wait for a peer's and then take as long itself.
  std::chrono::seconds longestWait(bool ForCompile) const {
    return std::chrono::seconds(ForCompile ? 2 * Set.Limits.Seconds + 5 : 2);
  }
  /// False if the home thread cannot work. That is so while this thread is in
  /// dlopen, whose lock a new thread's first call into HIP needs.
  bool canBeAnswered();

  DiskCache Cache;
  Session Jit;

private:
  const Settings &Set;
  TaskThread &Home;
  std::optional<Profile> Hot;
  std::atomic<bool> HasWarnedOfCache = false;
  std::atomic<bool> HasNew = false; ///< A request that no earlier run has made.
  /// How long canBeAnswered waits for the home thread.
  std::atomic<std::chrono::milliseconds> Patience{std::chrono::seconds(3)};
  std::atomic<bool> IsHomeReady = false, IsFinished = false;

  std::mutex Lock; ///< For all below. No other is taken under it.
  std::condition_variable Answered;
  size_t Total = 0;
  unsigned Pending = 0;
};

} // namespace hone

#endif
