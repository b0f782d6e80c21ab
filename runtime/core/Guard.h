// Checks, on every launch, each fact that a variant assumes.

#ifndef HONE_RUNTIME_CORE_GUARD_H
#define HONE_RUNTIME_CORE_GUARD_H

#include "runtime/core/Observation.h"

namespace hone {

class Guard {
public:
  /// Fails if \p Spec has a fact about something that \p Kernel lacks.
  static llvm::Expected<Guard> create(const KernelInfo &Kernel,
                                      Specialization Spec);

  const Specialization &specialization() const { return Spec; }

  /// Allocates nothing, and locks nothing once the pointers are known.
  bool admits(ArgumentView Arguments, const Geometry &Shape,
              const Allocations &Memory) const;

private:
  struct Check {
    FieldFact Fact;
    uint32_t Argument, Start; ///< Which argument holds it, and its offset.

    uint64_t read(ArgumentView Arguments) const {
      return Arguments.read(Argument, Start, Fact.Offset, Fact.Size);
    }
  };

  bool areApart(ArgumentView Arguments, const Allocations &Memory) const;

  Specialization Spec;
  std::vector<Check> Values;
  std::vector<Check> Pointers; ///< Those with an allocation.
};

} // namespace hone

#endif
