// A launch that is already queued cannot become a variant. So while a variant
// is on its way, a program that queues far ahead of the GPU is held back, but
// never for so long that the GPU could run out of work.

#ifndef HONE_RUNTIME_CORE_PACER_H
#define HONE_RUNTIME_CORE_PACER_H

#include "runtime/core/Sampler.h"
#include <chrono>
#include <deque>
#include <mutex>

namespace hone {

/// Thread-safe.
class Pacer {
public:
  using Clock = std::chrono::steady_clock;
  using Duration = std::chrono::microseconds;
  /// All waits together take at most Budget in any Window.
  static constexpr Duration Budget{200'000}, Window{10'000'000};

  /// Whether a launch that found \p AtFirst queued may wait, or go on waiting,
  /// behind \p Ahead. It waits for at most half of that to end.
  static bool mayWait(Sampler::Queue Ahead, Sampler::Queue AtFirst);
  Duration budgetLeft(Clock::time_point Now);
  void spend(Clock::time_point Begin, Clock::time_point End);

private:
  std::mutex Lock;
  /// The end of each wait in the window, and its length.
  std::deque<std::pair<Clock::time_point, Duration>> Waits;
  Duration Spent{};
};

} // namespace hone

#endif
