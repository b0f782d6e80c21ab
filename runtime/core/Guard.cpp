#include "runtime/core/Guard.h"
#include "jit/model/Support.h"

using namespace llvm;

namespace hone {

Expected<Guard> Guard::create(const KernelInfo &Kernel, Specialization Spec) {
  if (Spec.Fields.size() > KernelInfo::MaxFields)
    return failure("there are more facts than fields");
  Guard New;
  for (const FieldFact &Fact : Spec.Fields) {
    const Field *F = Kernel.fieldAt(Fact.Offset);
    if (!F || F->Size != Fact.Size)
      return failure("the kernel has no field at offset {0}", Fact.Offset);
    (Fact.Allocation ? New.Pointers : New.Values)
        .push_back({Fact, F->Argument, Kernel.Arguments[F->Argument].Offset});
  }
  New.Spec = std::move(Spec);
  return New;
}

bool Guard::admits(ArgumentView Arguments, const Geometry &Shape,
                   const Allocations &Memory) const {
  for (const Check &Value : Values)
    if (!Value.Fact.admits(Value.read(Arguments)))
      return false;
  return Spec.admits(Shape) && areApart(Arguments, Memory);
}

bool Guard::areApart(ArgumentView Arguments, const Allocations &Memory) const {
  struct Found {
    uint64_t Home, Address;
    const FieldFact *Fact;
  };
  std::array<Found, KernelInfo::MaxFields> Earlier;
  Found *End = Earlier.data();
  for (const Check &Pointer : Pointers) {
    const FieldFact &Fact = Pointer.Fact;
    uint64_t Address = Pointer.read(Arguments);
    Allocation Home = Memory.find(Address);
    if (!Home || !Fact.admits(Address) ||
        Home.readableFrom(Address) < Fact.Readable)
      return false;
    // Pointers into two allocations are apart whatever their room.
    for (const Found &Other : ArrayRef(Earlier.data(), End))
      if (Other.Home == Home.Begin &&
          (Other.Fact->Allocation != Fact.Allocation ||
           Other.Address - Address < Fact.Room ||
           Address - Other.Address < Other.Fact->Room))
        return false;
    *End++ = {Home.Begin, Address, &Fact};
  }
  return true;
}

} // namespace hone
