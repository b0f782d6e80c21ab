// Finds the parts of a graph that can be treated as sequences.

#ifndef HONE_RUNTIME_CORE_FUSION_REGIONS_H
#define HONE_RUNTIME_CORE_FUSION_REGIONS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include <vector>

namespace hone {

struct RegionNode {
  /// The nodes that it waits for, all of which come before it.
  llvm::ArrayRef<unsigned> After;
  /// Only nodes of one graph, and not of its children, belong together.
  int Graph = 0;
  bool MayFuse = false;
  /// Whether it may lose its chance to run at the same time as other branches.
  bool MayWait = false;
};

/// A change to one node costs a new plan for its region.
constexpr size_t MaxRegionNodes = 128;

/// The numbers of some nodes, in ascending order.
using Region = llvm::SmallVector<unsigned, 1>;

/// Puts each node into one region; one that may not fuse is alone in its own.
/// If a node of one region waits for a node of another, then each of its nodes
/// does so for all of those, at least through others. The regions are sorted by
/// their first nodes, which is an order in which they can run.
std::vector<Region> findRegions(llvm::ArrayRef<RegionNode> Nodes);

} // namespace hone

#endif
