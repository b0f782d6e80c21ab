#include "runtime/core/Policy.h"

using namespace llvm;

namespace hone {

Policy::Policy(const KernelInfo &Kernel, unsigned ExactVariants, bool IsEager)
    : Kernel(Kernel), ExactVariants(ExactVariants), IsEager(IsEager) {
  for (const Field &F : Kernel.Fields)
    if (F.Matters && F.Kind != FieldKind::Pointer)
      Mattering.emplace_back(FieldPlace(Kernel, F), F.Size);
}

Policy::Family &Policy::familyOf(const Specialization &Launch) {
  constexpr unsigned SmallestWave = 32, MaxFamilies = 8;
  Dim3 Block = smallestLaunchOf(Launch).Block;
  auto Find = [&] {
    return find_if(Families, [&](const Family &F) {
      return F.Block == Block && F.SeenConstants == Launch.SeenConstants;
    });
  };
  if (Block[0] * Block[1] * Block[2] % SmallestWave ||
      (Families.size() >= MaxFamilies && Find() == Families.end()))
    Block = {};
  Last = Find() - Families.begin();
  if (Last == Families.size()) {
    Families.emplace_back().Block = Block;
    Families.back().SeenConstants = Launch.SeenConstants;
  }
  return Families[Last];
}

History &Policy::historyOf(Family &Group) {
  if (!Group.Misses)
    Group.Misses = std::make_unique<History>(Kernel, ExactVariants);
  if (auto First = std::exchange(Group.First, std::nullopt))
    Group.Misses->add(std::move(*First));
  return *Group.Misses;
}

uint64_t Policy::addMiss(Specialization Launch) {
  Family &Group = familyOf(Launch);
  if (Group.Variants >= ExactVariants + History::WideVariants)
    return 0;
  if (Group.Misses || Group.First)
    historyOf(Group).add(std::move(Launch));
  else
    Group.First = std::move(Launch);
  return ++Group.MissCount;
}

void Policy::countVariant() {
  ++Families[Last].Variants;
  Families[Last].MissCount = 0;
}

Proposal Policy::propose() {
  Family &Group = Families[Last];
  Proposal New = historyOf(Group).propose(
      Group.Variants, IsEager && Group.Variants < ExactVariants);
  countVariant();
  if (!New.IsWide)
    addShape(New.Spec);
  return New;
}

static uint64_t mixIntoKey(uint64_t Key, uint64_t Value) {
  return rotl(Key ^ Value, 29) * 0x9e3779b97f4a7c15;
}

uint64_t Policy::keyOf(const Geometry &Shape) {
  uint64_t Key = mixIntoKey(0, Shape.DynamicLds);
  for (unsigned D = 0; D < 3; ++D)
    Key = mixIntoKey(Key, Make_64(Shape.Grid[D], Shape.Block[D]));
  return Key;
}

uint64_t Policy::keyOf(ArgumentView Arguments, const Geometry &Shape) const {
  uint64_t Key = keyOf(Shape);
  for (auto [Place, Size] : Mattering)
    Key =
        mixIntoKey(Key, Arguments.has(Place) ? Arguments.read(Place, Size) : 0);
  return Key;
}

bool Policy::addShape(const Specialization &Exact) {
  SmallVector<uint64_t, 16> Values = {Exact.DynamicLds.Min};
  for (Bounds Size : concat<const Bounds>(Exact.Grid, Exact.Block))
    Values.push_back(Size.Min);
  for (auto [Place, Size] : Mattering) {
    const FieldFact *Fact = Exact.factAt(Place.Start + Place.Inner);
    Values.push_back(Fact ? Fact->Bits : 0);
  }

  bool IsFirst = Strides.empty(), IsSame = !IsFirst, IsCounting = false;
  Strides.resize(Values.size());
  for (auto [Value, Moved] : zip(Values, Strides)) {
    int64_t Step = IsFirst ? 0 : Value - Moved.Value;
    Moved = {Value, Step, Step == Moved.Step ? Moved.Repeats + 1 : 1};
    IsSame &= !Step;
    // Sweeps such as 3, 5, 7, 9 are common.
    IsCounting |= Step && Moved.Repeats >= (Step == 1 || Step == -1 ? 3 : 4);
  }
  SameShape = IsSame ? SameShape + 1 : 0;
  return IsCounting;
}

std::optional<Proposal> Policy::promote(Specialization Launch) {
  // A shape comes back if its pointers or other values have changed.
  constexpr unsigned MaxTurns = 3;
  if (addShape(Launch) || SameShape >= MaxTurns)
    return std::nullopt;
  History &Seen = historyOf(familyOf(Launch));
  Seen.add(std::move(Launch));
  return Seen.proposeExact(IsEager && !SameShape);
}

} // namespace hone
