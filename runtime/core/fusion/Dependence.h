// Proves that two launches touch no byte in common, or that each byte which
// they share stays with one thread or one block. A byte counts only if one of
// them writes it.

#ifndef HONE_RUNTIME_CORE_FUSION_DEPENDENCE_H
#define HONE_RUNTIME_CORE_FUSION_DEPENDENCE_H

#include "jit/model/Footprint.h"
#include "runtime/core/Allocations.h"

namespace hone {

/// A footprint with the addresses of one launch.
struct BoundLaunch {
  /// Where one access goes: from Base, and only to the bytes from Begin to End.
  struct Reach {
    int64_t Base = 0, Begin = INT64_MIN, End = INT64_MAX;

    bool operator==(const Reach &) const = default;
  };

  /// None if it writes to memory that is not from hipMalloc or its relatives,
  /// which may have a second address.
  static std::optional<BoundLaunch> create(const Footprint &Does,
                                           llvm::ArrayRef<char> Arguments,
                                           const Allocations &Memory);

  bool operator==(const BoundLaunch &) const = default;

  const Footprint *Does = nullptr;
  std::vector<Reach> Reaches; ///< In step with its accesses.
};

/// A launch whose threads run in the blocks of a chain. PartPlace explains
/// Chunk.
struct PlacedLaunch {
  const BoundLaunch &Launch;
  uint32_t Chunk = 0;
};

/// The threads among which a byte may be shared.
enum class Sharing : uint8_t { None, Thread, Block, Grid };

bool areIndependent(const BoundLaunch &A, const BoundLaunch &B);

/// For two launches in a chain of this \p Shape. They may be the same.
Sharing sharingOf(PlacedLaunch A, PlacedLaunch B, const Geometry &Shape);

/// Whether the sum of \p Terms can lie from \p Least to \p Most. Unless
/// \p Owners is empty, the sum includes those, and one of their indices must
/// not be 0. The answer is true if the search takes too long.
bool hasSolution(llvm::ArrayRef<ScaledIndex> Terms,
                 llvm::ArrayRef<ScaledIndex> Owners, int64_t Least,
                 int64_t Most);

} // namespace hone

#endif
