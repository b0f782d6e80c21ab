// Queued work that can make a kernel read other bytes from a `__constant__`
// variable than the host had copied when it launched the kernel.

#ifndef HONE_RUNTIME_HIP_LAUNCH_BACKLOG_H
#define HONE_RUNTIME_HIP_LAUNCH_BACKLOG_H

#include "runtime/hip/Hip.h"

namespace hone {

/// Only the device tells apart the null streams, and the per-thread ones.
struct StreamId {
  StreamId() = default;
  StreamId(int Device, hipStream_t Stream)
      : Device(Device), Stream(plainStream(Stream)) {}
  bool operator==(const StreamId &) const = default;

  int Device = 0;
  hipStream_t Stream = nullptr;
};

/// Work counts for the whole process until the thread that queued it has seen
/// its stream run empty. Another thread's wait may have begun too early to
/// cover it. Takes no lock.
namespace backlog {

enum class Work : uint8_t {
  /// A kernel that may poll memory. Events can chain any stream to it, so the
  /// host may yet copy to a variable before any later kernel starts.
  Polling,
  /// A copy to a variable, which is in order only with its own stream.
  Copy
};

void add(Work Kind, StreamId On);
/// All that this thread has queued there has ended.
void finish(StreamId On);
void finishDevice(int Device);

/// Whether queued work may be waiting for something that the host has yet to
/// do.
bool mayWaitForHost();
/// Whether a copy is queued that work on \p On might overtake.
bool hasCopyBeside(StreamId On);
/// Whether a kernel that is launched now on \p On reads what has been copied so
/// far, and nothing later. If \p MayAsk, it may query that stream.
bool keepsOrderOn(StreamId On, bool MayAsk);

/// Whether work that is queued now would start at once. The caller is about to
/// queue some, which also sets HIP's last error. No capture may be in progress.
bool isIdle(StreamId On);

} // namespace backlog
} // namespace hone

#endif
