// The device memory in which a counting variant notes its work.

#ifndef HONE_JIT_WORKER_COUNTERS_H
#define HONE_JIT_WORKER_COUNTERS_H

#include <cstdint>

namespace hone {

/// Memory is watched in blocks. A table, indexed by the low bits of a block's
/// number, says which set of marks is that block's; set 0 takes all accesses
/// that nobody watches. A set has two bytes for each sector of its block, and
/// the variant stores 1 in the first when it reads there, and in the second
/// when it writes.
struct Counters {
  static constexpr uint64_t SectorBytes = 64, BlockBytes = 2 << 20;
  static constexpr uint64_t TableEntries = 1 << 18;
  static constexpr uint64_t SetBytes = 2 * BlockBytes / SectorBytes;

  /// Two 64-bit sums of floating-point operations: those narrower than a
  /// double, and those on doubles.
  static constexpr uint64_t OperationsOffset = 0;
  static constexpr uint64_t TableOffset = 4096; ///< Of 32-bit entries.
  static constexpr uint64_t MarksOffset = TableOffset + 4 * TableEntries;
};

} // namespace hone

#endif
