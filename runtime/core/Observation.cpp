#include "runtime/core/Observation.h"

using namespace llvm;

namespace hone {
namespace {

/// No load or store is wider.
constexpr uint64_t UsefulAlignment = 16;

void measureRoom(MutableArrayRef<FieldFact> Facts, ArrayRef<uint64_t> Values) {
  for (auto [I, Fact] : enumerate(Facts)) {
    uint64_t Room = UnlimitedRoom;
    bool IsShared = false;
    for (size_t J = 0; Fact.Allocation && J < Facts.size(); ++J) {
      if (J == I || Facts[J].Allocation != Fact.Allocation)
        continue;
      IsShared = true;
      Room = std::min(Room, Values[J] - Values[I]);
    }
    Fact.Room = IsShared ? Room : 0;
  }
}

} // namespace

std::vector<char> ArgumentView::pack(ArrayRef<ArgumentSlot> Explicit) const {
  std::vector<char> Bytes(explicitBytes(Explicit));
  for (auto [Index, Slot] : enumerate(Explicit))
    std::copy_n(address(Index, Slot.Offset), Slot.Size,
                Bytes.begin() + Slot.Offset);
  return Bytes;
}

Specialization observe(const KernelInfo &Kernel, ArgumentView Arguments,
                       const Geometry &Shape, const Allocations &Memory,
                       uint32_t ComputeUnits) {
  Specialization Spec;
  Spec.Kernel = Kernel.Name;
  Spec.ComputeUnits = ComputeUnits;
  Spec.SeenConstants = Arguments.seenConstants();
  Spec.setGeometry(Shape);

  SmallVector<uint64_t, 32> Values;
  SmallVector<Allocation, 16> Numbered;
  Spec.Fields.reserve(Kernel.Fields.size());
  for (const Field &F : Kernel.Fields) {
    bool IsSeen = Arguments.has({Kernel, F});
    uint64_t Value =
        Values.emplace_back(IsSeen ? Arguments.read(Kernel, F) : 0);
    FieldFact &Fact = Spec.Fields.emplace_back(FieldFact{F.Offset, F.Size});
    if (F.Kind != FieldKind::Pointer || !Value) {
      Fact.Mask = IsSeen ? Fact.fullMask() : 0;
      Fact.Bits = Value;
      continue;
    }
    Fact.Mask = MinAlign(Value, UsefulAlignment) - 1;
    Fact.NonZero = true;
    if (Allocation Home = Memory.find(Value)) {
      Fact.Readable = Home.readableFrom(Value);
      Fact.Strays = !Home.isClearStart(Value);
      Fact.Allocation = find(Numbered, Home) - Numbered.begin() + 1;
      if (Fact.Allocation > Numbered.size())
        Numbered.push_back(Home);
    }
  }
  measureRoom(Spec.Fields, Values);
  return Spec;
}

Geometry smallestLaunchOf(const Specialization &Spec) {
  Geometry Launch{.DynamicLds = Spec.DynamicLds.Min};
  transform(Spec.Grid, Launch.Grid.begin(), std::mem_fn(&Bounds::Min));
  transform(Spec.Block, Launch.Block.begin(), std::mem_fn(&Bounds::Min));
  return Launch;
}

} // namespace hone
