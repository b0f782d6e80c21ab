#include "runtime/core/Pacer.h"

namespace hone {

bool Pacer::mayWait(Sampler::Queue Ahead, Sampler::Queue AtFirst) {
  // A sleeping thread may wake late by a good part of a millisecond.
  constexpr double ShortestQueueUs = 2000;
  constexpr uint64_t FewestUntimed = 3;
  return Ahead.Launches > (AtFirst.Launches + 1) / 2 &&
         (Ahead.EachUs ? Ahead.Launches * *Ahead.EachUs >= ShortestQueueUs
                       : Ahead.Launches >= FewestUntimed);
}

Pacer::Duration Pacer::budgetLeft(Clock::time_point Now) {
  std::lock_guard Held(Lock);
  for (; !Waits.empty() && Waits.front().first + Window < Now;
       Waits.pop_front())
    Spent -= Waits.front().second;
  return std::max(Budget - Spent, Duration());
}

void Pacer::spend(Clock::time_point Begin, Clock::time_point End) {
  std::lock_guard Held(Lock);
  Spent +=
      Waits.emplace_back(End, std::chrono::ceil<Duration>(End - Begin)).second;
}

} // namespace hone
