// Turns one launch into all the facts that are true of it.

#ifndef HONE_RUNTIME_CORE_OBSERVATION_H
#define HONE_RUNTIME_CORE_OBSERVATION_H

#include "jit/model/Snapshot.h"
#include "jit/model/Specialization.h"
#include "runtime/core/Allocations.h"

namespace hone {

/// A launch's arguments, in either of the forms that HIP takes.
class ArgumentView {
public:
  /// One pointer to each argument.
  static ArgumentView ofPointers(const void *const *Each) {
    return {Each, nullptr};
  }
  /// The whole argument segment.
  static ArgumentView ofSegment(const void *Bytes) { return {nullptr, Bytes}; }

  /// The address of argument \p Index, whose offset in the segment is \p Start.
  const char *address(uint32_t Index, uint32_t Start) const {
    return Each ? static_cast<const char *>(Each[Index])
                : static_cast<const char *>(Segment) + Start;
  }

  /// The zero-extended value of a field of \p Kernel.
  uint64_t read(const KernelInfo &Kernel, const Field &F) const;

private:
  ArgumentView(const void *const *Each, const void *Segment)
      : Each(Each), Segment(Segment) {}

  const void *const *Each;
  const void *Segment;
};

/// The most specific specialization that admits a launch, which is the first
/// that `eager` compiles. \p Memory holds the hipMalloc allocations.
Specialization observe(const KernelInfo &Kernel, ArgumentView Arguments,
                       const Geometry &Shape, const Allocations &Memory,
                       uint32_t ComputeUnits);

} // namespace hone

#endif
