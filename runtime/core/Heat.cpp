#include "runtime/core/Heat.h"
#include <cmath>

namespace hone {

uint64_t Heat::launchesFor(double Ms, double Fewest) const {
  double Count = Set.HotLaunches;
  if (MeanUs > 0)
    Count = std::min(Count, std::max(Fewest, std::ceil(1e3 * Ms / MeanUs)));
  return Count;
}

void Heat::setMeanUs(double Us) {
  MeanUs = Us;
  // A streak that is under way could step past a new bar.
  if (!StreakLength && !Raises)
    LongStreak = launchesFor(Set.HotMs, 2);
}

bool Heat::isHot(uint64_t Misses) const {
  // Four launches show what varies, and that the kernel is in a loop.
  return Misses >=
         std::min(launchesFor(Set.HotMs, 2), launchesFor(Set.HotMs / 20.0, 4));
}

void Heat::raiseBar() {
  LongStreak = launchesFor(Set.HotMs, 2) << std::min(2 * ++Raises, 12U);
}

} // namespace hone
