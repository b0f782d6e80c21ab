// The one thread that does the work of every queue of every GPU. With a single
// thread, the order of waves, and so every result and count, is repeatable.

#ifndef HONE_SIM_DRIVER_ENGINE_H
#define HONE_SIM_DRIVER_ENGINE_H

#include "sim/driver/Queue.h"
#include <map>

namespace sim {

/// Safe to use from any thread. Never destroyed, since its thread never ends.
class Engine {
public:
  /// Counts in \p BusyTurns each turn in which a queue had work.
  explicit Engine(uint64_t &BusyTurns) : BusyTurns(BusyTurns) {}

  /// Starts serving the queue that \p Make returns for the lowest free number.
  uint32_t add(const std::function<std::unique_ptr<Queue>(uint32_t)> &Make);

  /// On return, the queue's memory is no longer touched.
  void remove(uint32_t Id);

  /// Looks at the queues now, and not after the current sleep.
  void wake();

private:
  struct Slot {
    std::mutex Busy;
    std::unique_ptr<Queue> Work;
    std::atomic<bool> Removed = false;
  };

  void start();
  [[noreturn]] void run();
  bool advanceAll();

  uint64_t &BusyTurns;
  std::mutex Mutex;
  std::condition_variable Woken;
  bool Started = false, WakeRequested = false;
  std::map<uint32_t, std::shared_ptr<Slot>> Slots;
};

} // namespace sim

#endif
