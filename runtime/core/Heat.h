// Decides when a kernel has run enough to deserve a variant.

#ifndef HONE_RUNTIME_CORE_HEAT_H
#define HONE_RUNTIME_CORE_HEAT_H

#include "runtime/core/Settings.h"
#include <atomic>

namespace hone {

/// A streak is a run of launches with one shape under a wide variant, which
/// earns that shape an exact one. Streaks take no lock, and threads that race
/// only delay them. The other calls must exclude each other.
class Heat {
public:
  /// \p Set must outlive this.
  explicit Heat(const Settings &Set)
      : Set(Set), LongStreak(Set.Use == Mode::Eager ? 2 : Set.HotLaunches) {}

  /// Tells the mean device time of the launches that no variant served.
  void setMeanUs(double Us);
  /// Whether so many launches without a variant call for one.
  bool isHot(uint64_t Misses) const;

  /// Adds a launch. Returns whether it makes its streak long enough.
  bool extendStreak(uint64_t Shape) {
    // What was taken for a slow counter gets another look.
    constexpr uint64_t VeryLong = 1 << 16;
    uint64_t Length = Shape == StreakShape ? StreakLength + 1 : 1;
    setStreak(Shape, Length);
    return Length == LongStreak || Length == VeryLong;
  }
  void beginStreak(uint64_t Shape) { setStreak(Shape, 1); }
  /// A streak got its variant. Short phases must not keep the compiler busy, so
  /// the next has to be four times as long.
  void raiseBar();

private:
  void setStreak(uint64_t Shape, uint64_t Length) {
    StreakShape.store(Shape, std::memory_order_relaxed);
    StreakLength.store(Length, std::memory_order_relaxed);
  }
  /// The launches that take \p Ms, but at least \p Fewest.
  uint64_t launchesFor(double Ms, double Fewest) const;

  const Settings &Set;
  double MeanUs = 0;
  unsigned Raises = 0;
  std::atomic<uint64_t> StreakShape = 0, StreakLength = 0, LongStreak;
};

} // namespace hone

#endif
