// The part of Kernel that a hit runs, for the launch path to inline.

#ifndef HONE_RUNTIME_HIP_LAUNCH_SELECT_H
#define HONE_RUNTIME_HIP_LAUNCH_SELECT_H

#include "runtime/hip/Runtime.h"

namespace hone {

[[gnu::always_inline]] inline Kernel::Match
Kernel::match(const Launch &Call, ArgumentView Arguments) const {
  Match Found;
  for (const auto *Next = Order.data();; ++Next) {
    VariantSlot *Slot = Next->load(std::memory_order_acquire);
    if (!Slot)
      return Found;
    // An only shape has been checked, as the launch that asked for the variant.
    if (!Slot->Check.admits(Arguments, Call.Shape, Hone.Memory) ||
        (!Slot->Check.onlyShape() && obstacleIn(Call.Shape)))
      continue;
    VariantState State = Slot->State.load(std::memory_order_acquire);
    if ((State == VariantState::Active || State == VariantState::Trial) &&
        Slot->StaticLds + Call.Shape.DynamicLds <= DeviceLds &&
        (!Call.IsCooperative || fits(*Slot, Call)))
      return {.Usable = Slot};
    if (!Found.IsPending)
      Found = {nullptr, Slot, State == VariantState::Pending};
  }
}

[[gnu::always_inline]] inline VariantSlot *Kernel::select(const Launch &Call,
                                                          bool *IsFinal) {
  if (Stage.load(std::memory_order_acquire) < Phase::Watching ||
      Call.Obstacle || !IsEnabled.load(std::memory_order_relaxed) ||
      Hone.isOffInThisThread())
    return selectSlowly(Call, {}, IsFinal);
  auto Arguments = Call.arguments(ArgumentBytes);
  if (!Arguments)
    return selectSlowly(Call, {}, IsFinal);
  Match Found = match(Call, *Arguments);
  VariantSlot *Best = Found.Usable ? Found.Usable : Found.Known;
  if (Best && Best->IsWide && hasBecomeSteady(Call, *Arguments))
    if (VariantSlot *Exact = promote(Call, *Arguments))
      return Exact;
  return Found.Usable ? Found.Usable : selectSlowly(Call, Found, IsFinal);
}

} // namespace hone

#endif
