// Destroys Hone's executable graphs once their launches have ended.
//
// HIP lets a graph be destroyed while it runs, and then frees it on the thread
// that handles completions. In HIP 6.3 that thread then waits for itself.

#ifndef HONE_RUNTIME_HIP_GRAPHS_GRAPHDISPOSAL_H
#define HONE_RUNTIME_HIP_GRAPHS_GRAPHDISPOSAL_H

#include "runtime/hip/Hip.h"
#include "llvm/ADT/SmallVector.h"
#include <map>
#include <mutex>
#include <thread>

namespace hone {

class Runtime;

/// A stream that a graph was launched on.
struct UsedStream {
  explicit UsedStream(hipStream_t Stream)
      : Stream(plainStream(Stream)),
        Thread(Stream == hipStreamPerThread ? std::this_thread::get_id()
                                            : std::thread::id()) {}
  bool operator==(const UsedStream &) const = default;

  hipStream_t Stream;
  std::thread::id Thread; ///< For a per-thread stream.
};

/// Thread-safe.
class GraphDisposal {
public:
  explicit GraphDisposal(Runtime &Hone) : Hone(Hone) {}

  /// Unless \p Streams is empty, this must be within one of the application's
  /// calls: it records events on them.
  void add(hipGraphExec_t Executable, int Device,
           llvm::ArrayRef<UsedStream> Streams);
  /// Before a device is reset, which frees what the graphs own.
  void abandonAll();

private:
  struct Entry {
    int Device;
    llvm::SmallVector<UsedStream, 1> Unmarked;
    size_t Busy; ///< The streams that may still be running it.
  };

  /// Returns whether it has put an event behind the graph's launches there.
  bool mark(hipGraphExec_t Executable, int Device, UsedStream Used);
  void endStream(hipGraphExec_t Executable);

  Runtime &Hone;
  std::mutex Lock;
  std::map<hipGraphExec_t, Entry> Waiting;
};

} // namespace hone

#endif
