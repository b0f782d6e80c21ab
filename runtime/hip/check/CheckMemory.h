// The device memory in which variants are checked. It is at most an eighth of
// what is free, goes back a second after its last use, and goes back at once
// when the application needs it.

#ifndef HONE_RUNTIME_HIP_CHECK_CHECKMEMORY_H
#define HONE_RUNTIME_HIP_CHECK_CHECKMEMORY_H

#include "jit/session/TaskThread.h"
#include "runtime/hip/Hip.h"
#include <thread>

namespace hone {

/// Thread-safe. A thread of its own allocates and frees, since hipFree waits
/// for all work on the device. That also makes it safe to free at any time.
class CheckMemory {
public:
  struct Lease {
    uint64_t Base;
    /// A cleared word of host memory that the device can write.
    uint32_t *Flag;
    /// Other streams keep out of the memory while a copy of this lives.
    std::shared_ptr<char> Token;
  };

  /// Calls \p Submit, which may queue work on \p Stream in \p Bytes of memory.
  /// Returns false if there are none now; they are then being allocated. The
  /// error says that there will be none.
  llvm::Expected<bool> use(unsigned Device, hipStream_t Stream, uint64_t Bytes,
                           llvm::function_ref<void(Lease)> Submit);
  /// Begins to allocate enough for a small check.
  void reserve(unsigned Device);
  uint64_t heldBytes(unsigned Device);

  /// Frees everything, and allocates nothing for a moment. False if there
  /// cannot have been anything.
  bool yield();
  /// Frees everything, and allocates nothing during \p Reset, which resets a
  /// device. No earlier lease's flag may be read after this.
  hipError_t reset(llvm::function_ref<hipError_t()> Reset);
  void stop() { Thread.stop(); }

private:
  struct Pool {
    void *Block = nullptr;
    uint64_t Bytes = 0;
    uint64_t Wanted = 0;         ///< Not 0 while the thread is to allocate.
    uint64_t Limit = UINT64_MAX; ///< What the last attempt could have had.
    uint32_t *Flags = nullptr;
    uint64_t Uses = 0;
    /// Who has the lease. Each thread has a hipStreamPerThread of its own.
    std::pair<hipStream_t, std::thread::id> User;
    std::weak_ptr<char> Token;
  };

  /// Needs the lock.
  void want(unsigned Device, uint64_t Bytes);

  // These run on the thread.
  void grow(unsigned Device);
  void replace(unsigned Device, void *Block, uint64_t Bytes);
  void freeOnceIdle(unsigned Device);
  void freeAll(bool WithFlags);

  void pauseFor(std::chrono::seconds Time);

  std::mutex Lock;
  std::map<unsigned, Pool> Pools;
  std::chrono::steady_clock::time_point PausedUntil;
  TaskThread Thread{"hone-memory", ignoreCapturesInThisThread};
};

} // namespace hone

#endif
