// The part of Kernel that a hit runs, for the launch path to inline.

#ifndef HONE_RUNTIME_HIP_LAUNCH_SELECT_H
#define HONE_RUNTIME_HIP_LAUNCH_SELECT_H

#include "runtime/hip/Runtime.h"

namespace hone {

[[gnu::always_inline]] inline Choice
Kernel::match(const Launch &Call, ArgumentView Arguments) const {
  Choice Found;
  for (const auto *Next = Order.data();; ++Next) {
    VariantSlot *Slot = Next->load(std::memory_order_acquire);
    if (!Slot)
      return Found;
    // A guard for one exact geometry needs no limit check: the launch that
    // requested it passed one.
    if (!Slot->Check.admits(Arguments, Call.Shape, Hone.Memory) ||
        (!Slot->Check.onlyShape() && Limits.obstacleIn(Call.Shape)))
      continue;
    if (!Found.Slot || Found.Slot->isIdle())
      Found.Slot = Slot;
    if (LoadedVariant *Serving = Slot->serving();
        Serving && Serving->fits(Call))
      return {Serving, Found.Slot};
  }
}

[[gnu::always_inline]] inline Choice Kernel::select(const Launch &Call,
                                                    bool *IsFinal) {
  if (Stage.load(std::memory_order_acquire) < Phase::Watching ||
      Call.Obstacle || !IsEnabled.load(std::memory_order_relaxed) ||
      Hone.isOffInThisThread())
    return selectSlowly(Call, {}, IsFinal);
  auto Arguments = Call.arguments(ArgumentBytes);
  if (!Arguments)
    return selectSlowly(Call, {}, IsFinal);
  Choice Found = match(Call, *Arguments);
  if (Found.Slot && Found.Slot->IsWide) {
    Found.Shape = Proposer->keyOf(*Arguments, Call.Shape);
    if (Warmth.extendStreak(Found.Shape) && promote(Call, *Arguments))
      Found = selectAgain(Call);
  }
  return Found.Code ? Found : selectSlowly(Call, Found, IsFinal);
}

} // namespace hone

#endif
