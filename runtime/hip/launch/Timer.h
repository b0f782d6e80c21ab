// Times some of the application's own launches, and never waits for one.

#ifndef HONE_RUNTIME_HIP_LAUNCH_TIMER_H
#define HONE_RUNTIME_HIP_LAUNCH_TIMER_H

#include "jit/session/TaskThread.h"
#include "runtime/hip/Hip.h"
#include <optional>
#include <vector>

namespace hone {

/// Thread-safe.
class Timer {
public:
  /// HIP's usual events flush the caches to the host, which distorts a short
  /// kernel's time and slows the next one.
  enum class Fence : uint8_t { None, System };
  struct Events {
    hipEvent_t Start = nullptr, Stop = nullptr;
    unsigned Device = 0;
    Fence Kind = Fence::None;
  };
  /// Gets microseconds on the device, or nothing if the time was lost.
  using Callback = llvm::unique_function<void(std::optional<double>)>;

  explicit Timer(TaskThread &Home) : Home(Home) {}

  /// None while too many are in use.
  std::optional<Events> acquire(unsigned Device, Fence Kind = Fence::None);
  /// Takes back a pair that was not used.
  void release(Events Pair);
  /// Takes \p Pair back, and calls \p Done once the launch that it was given to
  /// has ended: on the home thread, or on one that calls collect.
  void watch(Events Pair, bool WasSubmitted, Callback Done);
  /// Like watch, for work that cannot be given events: they are recorded on
  /// \p Stream before and after it. Returns what \p Submit does.
  hipError_t watchAround(Events Pair, hipStream_t Stream,
                         llvm::function_ref<hipError_t()> Submit,
                         Callback Done);
  /// Calls back for all launches that have ended, and returns whether there
  /// were any. It changes HIP's last error as a launch does.
  bool collect();
  /// Destroys the events, which must not outlive a reset of their device.
  void reset();

private:
  struct Sample {
    Events Pair;
    bool WasSubmitted;
    Callback Done;
  };

  void poll(std::chrono::milliseconds Pause);

  TaskThread &Home;
  std::mutex PollLock; ///< Held while samples are out of Watched.
  std::mutex Lock;
  std::vector<Sample> Watched;
  std::vector<Events> Idle;
  unsigned InUse = 0;
  bool IsPolling = false;
};

} // namespace hone

#endif
