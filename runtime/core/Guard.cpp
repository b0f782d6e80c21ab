#include "runtime/core/Guard.h"
#include "jit/model/Support.h"

using namespace llvm;

namespace hone {

static_assert(std::has_unique_object_representations_v<Geometry>);

static std::optional<Geometry> onlyShapeOf(const Specialization &Spec) {
  auto IsExact = std::mem_fn(&Bounds::isExact);
  if (!all_of(Spec.Grid, IsExact) || !all_of(Spec.Block, IsExact) ||
      !Spec.DynamicLds.isExact())
    return std::nullopt;
  return smallestLaunchOf(Spec);
}

Expected<Guard> Guard::create(const KernelInfo &Kernel, Specialization Spec) {
  if (Spec.Fields.size() > KernelInfo::MaxFields)
    return failure("there are more facts than fields");
  Guard New;
  for (const FieldFact &Fact : Spec.Fields) {
    const Field *F = Kernel.fieldAt(Fact.Offset);
    if (!F || F->Size != Fact.Size || (Fact.Allocation && Fact.Size != 8) ||
        Kernel.constantBitOf(*F) & ~Spec.SeenConstants)
      return failure("the kernel has no such field at offset {0}", Fact.Offset);
    std::vector<Check> &Kind = Fact.Allocation                   ? New.Pointers
                               : Fact.Size == 4 && !Fact.NonZero ? New.Words
                                                                 : New.Others;
    Kind.push_back({{Kernel, *F}, Fact});
  }
  New.OnlyShape = onlyShapeOf(Spec);
  New.Spec = std::move(Spec);
  return New;
}

// Pointers into two allocations are apart whatever their room.
bool Guard::haveRoom(const FoundPointer *Found) const {
  for (size_t I = 1; I < Pointers.size(); ++I)
    for (size_t J = 0; J < I; ++J) {
      const FieldFact &A = Pointers[I].Fact, &B = Pointers[J].Fact;
      uint64_t Distance = Found[J].Address - Found[I].Address;
      if (Found[I].End == Found[J].End &&
          (A.Allocation != B.Allocation || Distance < A.Room ||
           -Distance < B.Room))
        return false;
    }
  return true;
}

} // namespace hone
