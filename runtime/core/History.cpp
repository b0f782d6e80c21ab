#include "runtime/core/History.h"
#include "runtime/core/Observation.h"

using namespace llvm;

namespace hone {
namespace {

constexpr uint32_t MaxBlockSide = 1024;
/// Below this many threads, the offset of a 16-byte element fits 32 bits.
constexpr uint32_t SmallGridThreads = 1 << 28;
/// Larger factors of a varying value rarely help, and rarely last.
constexpr uint64_t MaxUsefulFactor = 64;

/// Numbers allocations by first use, so that equal facts look equal. A pointer
/// with an allocation to itself needs no room.
void tidyAllocations(MutableArrayRef<FieldFact> Facts) {
  SmallVector<uint16_t, 16> Order;
  SmallVector<unsigned, 16> Members;
  for (FieldFact &Fact : Facts) {
    if (!Fact.Allocation)
      continue;
    size_t Index = find(Order, Fact.Allocation) - Order.begin();
    if (Index == Order.size()) {
      Order.push_back(Fact.Allocation);
      Members.push_back(0);
    }
    ++Members[Index];
    Fact.Allocation = Index + 1;
  }
  for (FieldFact &Fact : Facts)
    if (!Fact.Allocation || Members[Fact.Allocation - 1] == 1)
      Fact.Room = 0;
}

} // namespace

void History::Course::add(uint64_t Value, unsigned MaxDistinct) {
  bool IsKnown = is_contained(Distinct, Value);
  if (!Distinct.empty() && Value != Latest) {
    HasRecurred |= IsKnown;
    IsFalling = Value < Min;
  }
  if (!IsKnown && Distinct.size() < MaxDistinct)
    Distinct.push_back(Value);
  Latest = Value;
  Min = std::min(Min, Value);
  Max = std::max(Max, Value);
  AnyBits |= Value;
}

History::History(const KernelInfo &Kernel, unsigned ExactVariants)
    : Kernel(Kernel), ExactVariants(ExactVariants),
      Fields(Kernel.Fields.size()), Pointers(Kernel.Fields.size()) {
  for (auto [Index, Pointer] : enumerate(Pointers))
    Pointer.Group = Index + 1;
}

void History::add(Specialization Launch) {
  unsigned Enough = ExactVariants + 1;
  for (auto [F, Fact, Values] : zip(Kernel.Fields, Launch.Fields, Fields))
    Values.add(F.Kind == FieldKind::Pointer ? Fact.NonZero : Fact.Bits, Enough);
  for (unsigned D = 0; D < 3; ++D) {
    Grid[D].add(Launch.Grid[D].Min, Enough);
    Block[D].add(Launch.Block[D].Min, Enough);
  }
  DynamicLds.add(Launch.DynamicLds.Min, Enough);
  addPointers(Launch);
  Last = std::move(Launch);
}

void History::addPointers(const Specialization &Launch) {
  SmallVector<PointerCourse *, 16> Sharing; // The first in each allocation.
  for (auto [Fact, Pointer] : zip(Launch.Fields, Pointers)) {
    if (!Fact.NonZero)
      continue;
    Pointer.AlignmentMask &= Fact.Mask;
    Pointer.IsUntracked |= !Fact.Allocation;
    Pointer.Strays |= Fact.Strays != 0;
    if (Fact.Readable < Pointer.Readable) {
      // Any value but 0 also says that the allocation is small.
      bool Slides = Pointer.IsJoined || ++Pointer.ReadableCuts > ExactVariants;
      Pointer.Readable = Slides ? Fact.Readable != 0 : Fact.Readable;
    }
    if (Fact.Allocation > Sharing.size()) {
      Sharing.push_back(&Pointer);
    } else if (Fact.Allocation) {
      uint16_t Old = Pointer.Group, New = Sharing[Fact.Allocation - 1]->Group;
      for (PointerCourse &Other : Pointers)
        if (Other.Group == Old)
          Other.Group = New;
    }
  }
  for (auto [Fact, Pointer] : zip(Launch.Fields, Pointers)) {
    auto Shares = [&](const FieldFact &F) {
      return F.Allocation == Fact.Allocation;
    };
    if (!Fact.Allocation || Fact.Room >= Pointer.Room ||
        (!Fact.Room && count_if(Launch.Fields, Shares) == 1))
      continue;
    // Room that shrinks again and again, or under a variant, would go on.
    bool Slides = Pointer.IsRoomAssumed || ++Pointer.RoomCuts > ExactVariants;
    Pointer.Room = Slides ? 0 : Fact.Room;
  }
}

bool History::staysExact(const Course &Values, unsigned Existing) const {
  if (!Values.hasChanged())
    return true;
  // Shapes that take turns beside a counter still get a variant each, after the
  // counter has used up the exact ones.
  unsigned Allowed = ExactVariants + (Values.HasRecurred ? 2 : 0);
  return Values.Distinct.size() <= ExactVariants && Existing < Allowed;
}

void History::joinPointer(size_t Index, FieldFact &Fact) {
  PointerCourse &Pointer = Pointers[Index];
  Fact.Mask = Pointer.AlignmentMask;
  Fact.Allocation = Pointer.IsUntracked ? 0 : Pointer.Group;
  Fact.Room = std::min(Pointer.Room, UnlimitedRoom);
  Fact.Strays = Pointer.Strays;
  Fact.Readable = Pointer.Readable;
  Pointer.IsJoined = true;
  Pointer.IsRoomAssumed = Fact.Room != UnlimitedRoom;
}

/// The class of a value is its zero bits at either end. An end that has proved
/// wrong once is not assumed again.
void History::widenInteger(Course &Values, FieldFact &Fact) {
  uint64_t Low = MinAlign(Values.AnyBits, MaxUsefulFactor) - 1;
  uint64_t Sign = ~(Fact.fullMask() >> 1) & Fact.fullMask();
  uint64_t High = Fact.Size == 8 && isUInt<31>(Values.AnyBits)
                      ? ~maxUIntN(31)
                      : Sign & ~Values.AnyBits;
  Fact.Bits = 0;
  Fact.Mask = Low | High;
  if (Values.AssumedZeros) {
    Fact.Mask = 0;
    for (uint64_t End : {MaxUsefulFactor - 1, -MaxUsefulFactor})
      if (!(*Values.AssumedZeros & End & Values.AnyBits))
        Fact.Mask |= *Values.AssumedZeros & End;
  }
  Values.AssumedZeros = Fact.Mask;
}

Bounds History::widenGrid(Course &Values, uint32_t MaxBlock) {
  Bounds Wide = Values.AssumedBounds.value_or(
      Bounds{Values.IsFalling ? 1 : bit_floor(uint32_t(Values.Min)),
             bit_floor(SmallGridThreads / MaxBlock)});
  if (Values.Min < Wide.Min)
    Wide.Min = 1;
  if (Values.Max > Wide.Max)
    Wide.Max = 1U << 31;
  Values.AssumedBounds = Wide;
  return Wide;
}

Proposal History::build(std::optional<unsigned> Existing,
                        bool TrustLastPointers) {
  bool IsFinal = Existing && *Existing + 1 >= ExactVariants + WideVariants;
  Proposal New{Last};
  auto Widens = [&](const Course &Values) {
    bool Does = Existing && !staysExact(Values, *Existing);
    New.IsWide |= Does;
    return Does;
  };

  for (auto [Index, F, Fact, Values] :
       enumerate(Kernel.Fields, New.Spec.Fields, Fields)) {
    const FieldFact Nothing{F.Offset, F.Size};
    if (F.Kind == FieldKind::Pointer) {
      if (Widens(Values))
        Fact = Nothing;
      else if (Fact.NonZero && !TrustLastPointers)
        joinPointer(Index, Fact);
    } else if (F.Matters ? Widens(Values) : Values.hasChanged()) {
      Fact = Nothing;
      if (F.Matters && F.Kind == FieldKind::Integer && !IsFinal)
        widenInteger(Values, Fact);
    }
  }
  tidyAllocations(New.Spec.Fields);
  erase_if(New.Spec.Fields,
           [](const FieldFact &Fact) { return !Fact.Mask && !Fact.NonZero; });

  for (unsigned D = 0; D < 3; ++D) {
    if (Widens(Block[D]))
      New.Spec.Block[D] = {1, MaxBlockSide};
    if (Widens(Grid[D]))
      New.Spec.Grid[D] = IsFinal ? Bounds{1, 1U << 31}
                                 : widenGrid(Grid[D], New.Spec.Block[D].Max);
  }
  if (Widens(DynamicLds))
    New.Spec.DynamicLds = Bounds();
  return New;
}

} // namespace hone
