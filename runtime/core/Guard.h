// Checks, on every launch, each fact that a variant assumes.

#ifndef HONE_RUNTIME_CORE_GUARD_H
#define HONE_RUNTIME_CORE_GUARD_H

#include "runtime/core/Observation.h"

namespace hone {

/// The checks are sorted by kind and inlined: they are most of a launch's cost.
class Guard {
public:
  /// Fails if \p Spec has a fact about something that \p Kernel lacks.
  static llvm::Expected<Guard> create(const KernelInfo &Kernel,
                                      Specialization Spec);

  const Specialization &specialization() const { return Spec; }
  /// The one geometry that it admits, if it admits only one.
  const std::optional<Geometry> &onlyShape() const { return OnlyShape; }

  /// Allocates nothing, and locks nothing once the pointers are known.
  [[gnu::always_inline]] bool admits(ArgumentView Arguments,
                                     const Geometry &Shape,
                                     const Allocations &Memory) const {
    if (OnlyShape ? std::memcmp(&Shape, &*OnlyShape, sizeof(Shape)) != 0
                  : !Spec.admits(Shape))
      return false;
    if (Arguments.seenConstants() != Spec.SeenConstants)
      return false;
    for (const Check &Word : Words)
      if ((Arguments.read(Word.Place, 4) & Word.Fact.Mask) != Word.Fact.Bits)
        return false;
    for (const Check &Other : Others)
      if (!Other.Fact.admits(Arguments.read(Other.Place, Other.Fact.Size)))
        return false;
    return areApart(Arguments, Memory);
  }

private:
  struct Check {
    FieldPlace Place;
    FieldFact Fact;
  };
  struct FoundPointer {
    uint64_t End, Address; ///< The end names the allocation.
  };

  [[gnu::always_inline]] bool areApart(ArgumentView Arguments,
                                       const Allocations &Memory) const {
    FoundPointer Found[KernelInfo::MaxFields], *End = Found;
    // Most launches pass each allocation once, which a bit for each can show.
    auto BitOf = [](uint64_t Address) {
      return 1ULL << (Address * 0x9e3779b97f4a7c15 >> 58);
    };
    uint64_t Seen = 0, Repeated = 0;
    for (const Check &Pointer : Pointers) {
      uint64_t Address = Arguments.read(Pointer.Place, 8);
      Allocation Home = Memory.find(Address);
      if (!Home || (Address & Pointer.Fact.Mask) != Pointer.Fact.Bits ||
          Home.readableFrom(Address) < Pointer.Fact.Readable ||
          !(Pointer.Fact.Strays || Home.isClearStart(Address)))
        return false;
      uint64_t Bit = BitOf(Home.end());
      Repeated |= Seen & Bit;
      Seen |= Bit;
      *End++ = {Home.end(), Address};
    }
    return !Repeated || haveRoom(Found);
  }
  /// \p Found is in step with Pointers.
  bool haveRoom(const FoundPointer *Found) const;

  std::optional<Geometry> OnlyShape;
  std::vector<Check> Words;    ///< Known bits of four-byte fields.
  std::vector<Check> Pointers; ///< Those with an allocation.
  std::vector<Check> Others;
  Specialization Spec;
};

} // namespace hone

#endif
