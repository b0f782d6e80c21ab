// The driver's events, on which host threads sleep until a GPU interrupts.

#ifndef HONE_SIM_DRIVER_EVENTS_H
#define HONE_SIM_DRIVER_EVENTS_H

#include <condition_variable>
#include <cstdint>
#include <linux/kfd_ioctl.h>
#include <mutex>
#include <vector>

namespace sim {

/// Safe to use from any thread. An int result is 0 or an errno value.
class Events {
public:
  /// \p Page holds a mailbox for each signal event, and comes with the first.
  int create(kfd_ioctl_create_event_args &Arguments, uint64_t *Page);
  int destroy(uint32_t Id);
  int set(uint32_t Id);
  int reset(uint32_t Id);
  int wait(kfd_ioctl_wait_events_args &Arguments);

  /// A wave has filled a mailbox to call the host, as printf does, and names
  /// the low byte of the event. Returns when the host is waiting again, so that
  /// the wave finds its answer at once and its instruction count is repeatable.
  void callHost(uint8_t PartialId);

private:
  struct Event {
    bool Live = false, AutoReset = false, IsSignal = false, Pending = false;
    unsigned Waiters = 0;
    uint64_t Age = 1;        ///< Grows each time the event is set.
    uint64_t AwaitedAge = 0; ///< The age at which a thread last went to sleep.
  };

  bool isLive(uint32_t Id) const { return Id < All.size() && All[Id].Live; }
  void setLocked(uint32_t Id);

  std::mutex Mutex;
  std::condition_variable WasSet, WasAwaited;
  std::vector<Event> All{1}; // No event has the number 0.
  std::vector<uint32_t> FreeIds;
  uint64_t *Mailboxes = nullptr;
};

} // namespace sim

#endif
