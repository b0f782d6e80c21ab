// Turns one launch into all the facts that are true of it.

#ifndef HONE_RUNTIME_CORE_OBSERVATION_H
#define HONE_RUNTIME_CORE_OBSERVATION_H

#include "jit/model/Snapshot.h"
#include "jit/model/Specialization.h"
#include "runtime/core/Allocations.h"
#include "llvm/Support/Endian.h"

namespace hone {

/// Where a field lies: in which argument, where that starts, and where in it.
struct FieldPlace {
  FieldPlace(const KernelInfo &Kernel, const Field &F)
      : Argument(F.Argument), Start(Kernel.slotOf(F).Offset),
        Inner(F.Offset - Start), ConstantBit(Kernel.constantBitOf(F)) {}

  uint32_t Argument, Start, Inner, ConstantBit;
};

/// A launch's arguments, in either of the forms that HIP takes.
class ArgumentView {
public:
  /// One pointer to each argument, and then to each constant, if any has a bit
  /// in \p SeenConstants.
  static ArgumentView ofPointers(const void *const *Each,
                                 uint32_t SeenConstants = 0) {
    return {Each, nullptr, SeenConstants};
  }
  /// The whole argument segment.
  static ArgumentView ofSegment(const void *Bytes) {
    return {nullptr, Bytes, 0};
  }

  uint32_t seenConstants() const { return SeenConstants; }
  /// Whether \p Place may be read.
  bool has(FieldPlace Place) const {
    return !(Place.ConstantBit & ~SeenConstants);
  }

  /// The address of argument \p Index, whose offset in the segment is \p Start.
  const char *address(uint32_t Index, uint32_t Start) const {
    return Each ? static_cast<const char *>(Each[Index])
                : static_cast<const char *>(Segment) + Start;
  }

  /// The zero-extended 1, 2, 4 or 8 bytes at \p Place.
  uint64_t read(FieldPlace Place, uint8_t Size) const {
    using namespace llvm::support::endian;
    const char *At = address(Place.Argument, Place.Start) + Place.Inner;
    if (Size == 8)
      return read64le(At);
    if (Size == 4)
      return read32le(At);
    return Size == 2 ? read16le(At) : uint8_t(*At);
  }
  uint64_t read(const KernelInfo &Kernel, const Field &F) const {
    return read({Kernel, F}, F.Size);
  }

  /// A copy of the \p Explicit arguments, each at its place in the segment.
  std::vector<char> pack(llvm::ArrayRef<ArgumentSlot> Explicit) const;

private:
  ArgumentView(const void *const *Each, const void *Segment,
               uint32_t SeenConstants)
      : Each(Each), Segment(Segment), SeenConstants(SeenConstants) {}

  const void *const *Each;
  const void *Segment;
  uint32_t SeenConstants;
};

/// The room of the highest pointer into an allocation: all of the addresses.
constexpr uint64_t UnlimitedRoom = 1ULL << 47;

/// The most specific specialization that admits a launch, which is the first
/// that `eager` compiles. \p Memory holds the hipMalloc allocations.
Specialization observe(const KernelInfo &Kernel, ArgumentView Arguments,
                       const Geometry &Shape, const Allocations &Memory,
                       uint32_t ComputeUnits);

/// The geometry with the least of each size that \p Spec admits. For a result
/// of `observe`, that is the launch's own.
Geometry smallestLaunchOf(const Specialization &Spec);

} // namespace hone

#endif
