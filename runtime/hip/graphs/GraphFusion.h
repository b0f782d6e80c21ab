// Decides which nodes of one graph are fused, and asks for their kernels.

#ifndef HONE_RUNTIME_HIP_GRAPHS_GRAPHFUSION_H
#define HONE_RUNTIME_HIP_GRAPHS_GRAPHFUSION_H

#include "runtime/core/fusion/Regions.h"
#include "runtime/hip/graphs/FusedKernels.h"
#include "runtime/hip/graphs/GraphModel.h"

namespace hone {

/// What a launch may wait for.
enum class Patience : uint8_t { Nothing, Cache, Compiler };

/// Used under its graph's lock.
class GraphFusion {
public:
  struct Group {
    llvm::SmallVector<unsigned, 2> Nodes;
    /// The fused launch; null if the nodes stay apart.
    NodeWork::Shared Work{};
    Choice Chosen{};
  };
  /// A region, as the groups that do its work one after the other.
  struct Sequence {
    Region Nodes;
    std::vector<Group> Groups{};
    std::vector<FusionCandidate> Candidates{};
    std::vector<PlannedGroup> Planned{};
  };

  GraphFusion(Runtime &Hone, const GraphModel &Model)
      : Hone(Hone), Model(Model), Nodes(Model.size()) {}

  /// Notes which values the updates change. It must see each version.
  void observe();
  /// Plans anew if \p MayBeWrong or if that was put off, and then asks each
  /// fused kernel what it can run.
  void refresh(bool MayBeWrong, Patience Waits);

  /// Those with two launches or more, in their order.
  llvm::ArrayRef<Sequence> sequences() const { return Sequences; }

private:
  struct Node {
    NodeWork::Shared Work;
    /// The fields that have changed since its geometry last did.
    llvm::BitVector Varying;
    unsigned Reshapes = 0;
    FusedKernels::Request Does;
    /// Set where a fused kernel that it was in could not be compiled.
    bool StartsGroup = false;
  };

  bool mayFuse(unsigned Number) const;
  /// Returns whether all footprints are there.
  bool askForFootprints(Patience Waits);
  std::optional<FusionCandidate> candidateOf(unsigned Number) const;
  void plan();
  Sequence planRegion(Region Members,
                      llvm::ArrayRef<std::optional<FusionCandidate>> Candidates,
                      Sequence *Before);
  /// Returns whether the plan stands.
  bool choose();

  Runtime &Hone;
  const GraphModel &Model;
  std::vector<Node> Nodes;
  std::vector<Sequence> Sequences;
  bool NeedsPlan = true;
};

} // namespace hone

#endif
