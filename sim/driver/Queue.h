// A ring of packets that the host fills and a GPU works through.

#ifndef HONE_SIM_DRIVER_QUEUE_H
#define HONE_SIM_DRIVER_QUEUE_H

#include "sim/driver/Events.h"
#include "sim/gpu/Gpu.h"
#include <atomic>
#include <memory>

namespace sim {

class Queue {
public:
  virtual ~Queue() = default;

  /// Does a bounded amount of work, and says whether there was any. Queues wait
  /// for each other, so this never blocks.
  virtual bool advance() = 0;
};

/// A doorbell holds this until the host first rings it.
constexpr uint64_t NeverRung = ~uint64_t(0);

/// A queue of kernel dispatches and barriers. \p IsRung says whether the host
/// has ever rung its doorbell.
std::unique_ptr<Queue> makeAqlQueue(const kfd_ioctl_create_queue_args &Ring,
                                    Gpu &Device, Events &Interrupts,
                                    std::function<bool()> IsRung);

/// A queue of the copy engine.
std::unique_ptr<Queue> makeSdmaQueue(const kfd_ioctl_create_queue_args &Ring,
                                     Gpu &Device, Events &Interrupts);

/// A word that the host reads or writes at the same time.
template <typename T> std::atomic_ref<T> sharedWord(uint64_t Address) {
  return std::atomic_ref<T>(*reinterpret_cast<T *>(Address));
}

} // namespace sim

#endif
