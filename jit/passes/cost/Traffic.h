// The load that one block puts on each level of the memory system.

#ifndef HONE_JIT_PASSES_COST_TRAFFIC_H
#define HONE_JIT_PASSES_COST_TRAFFIC_H

#include "jit/passes/cost/TimeModel.h"

namespace hone {

struct Traffic {
  double LdsCycles = 0, L1Cycles = 0;
  /// The bytes that loads ask the L1 for, and those of them that are new to the
  /// block.
  double LoadedBytes = 0, DistinctBytes = 0;
  /// The part of LoadedBytes that is in lines of which a wave uses little.
  double SparseBytes = 0;
  /// For each array, what a cache must hold for the block to fetch each byte
  /// just once, and the array's size.
  llvm::SmallVector<std::pair<double, double>> WorkingSets;
  /// What look-ups by data ask the L2 for. They are not among LoadedBytes.
  double GatheredBytes = 0;
  double StoredBytes = 0;
  /// The block's share of what must come from memory or go there.
  double MemoryBytes = 0;
  /// The turns that it takes at the busiest line that atomics update.
  double AtomicTurns = 0;

  /// The share of the lines that do not stay in a cache of \p Bytes which \p
  /// Blocks share.
  double overflowOf(double Bytes, double Blocks) const;
};

/// \p Sample holds the first threads of a block of \p Plan, and the result is
/// for those. The launch does as much as \p Repeats such samples.
Traffic trafficOf(const TimeModel &Model, const LaunchPlan &Plan,
                  ThreadSample &Sample, double Repeats, KernelView &K);

} // namespace hone

#endif
