// Sorts a sequence of launches into groups, each of which becomes one kernel.

#ifndef HONE_RUNTIME_CORE_FUSION_PLANNER_H
#define HONE_RUNTIME_CORE_FUSION_PLANNER_H

#include "jit/model/Fusion.h"
#include "jit/model/Occupancy.h"
#include "runtime/core/fusion/Dependence.h"
#include "runtime/core/fusion/Regions.h"
#include <bitset>

namespace hone {

/// A launch that may be fused.
struct FusionCandidate {
  using Set = std::bitset<MaxRegionNodes>;

  BoundLaunch Launch;
  /// The code object whose device variables it uses; null if it uses none.
  const void *Variables = nullptr;
  /// Whether it must wait for all earlier launches, and join none of them.
  bool StartsGroup = false;
  /// The earlier launches that its graph makes it wait for.
  Set After = ~Set();

  bool operator==(const FusionCandidate &) const = default;
};

/// Launches that run one after the other in the same blocks.
struct PlannedChain {
  struct Member {
    unsigned Number; ///< In the sequence.
    PartPlace Place;
  };

  Geometry Shape;
  llvm::SmallVector<Member, 2> Members;
};

/// Chains that run side by side.
struct PlannedGroup {
  /// The numbers of its launches, in order.
  llvm::SmallVector<unsigned> members() const;

  llvm::SmallVector<PlannedChain, 1> Chains;
};

struct FusionTarget {
  GpuLimits Limits;
  uint32_t ComputeUnits;
};

/// Each launch is in one group. The groups give the results of \p Sequence if
/// they run in their order, whether each is fused or runs its members in turn.
/// It must fit into a region.
std::vector<PlannedGroup> planFusion(llvm::ArrayRef<FusionCandidate> Sequence,
                                     const FusionTarget &Target);

} // namespace hone

#endif
