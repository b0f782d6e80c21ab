// What one memory instruction of one wave costs, given its lanes' addresses.

#ifndef HONE_JIT_PASSES_COST_COALESCING_H
#define HONE_JIT_PASSES_COST_COALESCING_H

#include "llvm/ADT/SmallVector.h"

namespace hone {

struct WaveAccess {
  /// Those of the active lanes, in their order.
  llvm::SmallVector<uint64_t, 64> Addresses;
  uint64_t Bytes = 0; ///< For each lane.

  /// The numbers of the aligned pieces that it touches, sorted and each once.
  llvm::SmallVector<uint64_t, 64> pieces(uint64_t PieceBytes) const;
  double l1Cycles() const;
  double ldsCycles() const;
};

} // namespace hone

#endif
