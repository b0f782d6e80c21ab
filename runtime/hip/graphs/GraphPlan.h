// One way to do a graph's work: which nodes are fused, and which code runs.

#ifndef HONE_RUNTIME_HIP_GRAPHS_GRAPHPLAN_H
#define HONE_RUNTIME_HIP_GRAPHS_GRAPHPLAN_H

#include "runtime/hip/graphs/GraphModel.h"

namespace hone {

/// It refers to no model, and never changes once it is shared.
struct GraphPlan {
  using Shared = std::shared_ptr<const GraphPlan>;

  /// A node of the plan's graph.
  struct Step {
    /// Those of the model whose work it does.
    llvm::SmallVector<unsigned, 2> Nodes;
    NodeWork::Shared Work;
    LoadedVariant *Code = nullptr; ///< Null for the original.

    bool isFused() const { return Nodes.size() > 1; }
    bool isSameAs(const Step &Other) const;
  };

  /// Steps that take the place of some nodes, and run one after the other.
  struct Replacement {
    llvm::ArrayRef<unsigned> Nodes;
    std::vector<Step> Steps;
  };

  /// \p Replaced are regions, in their order. The other nodes each become a
  /// step with the code that \p CodeOf gives.
  GraphPlan(const GraphModel &Model, llvm::ArrayRef<Replacement> Replaced,
            llvm::function_ref<LoadedVariant *(unsigned Node)> CodeOf);
  /// The graph as the application has built it.
  explicit GraphPlan(const GraphModel &Model)
      : GraphPlan(Model, {}, [](unsigned) { return nullptr; }) {}
  /// Only \p Nodes of the top level, one after the other.
  GraphPlan(const GraphModel &Model, llvm::ArrayRef<unsigned> Nodes);

  bool hasVariants() const;
  /// Whether the two differ at most in the work and the code of their steps.
  bool hasShapeOf(const GraphPlan &Other) const;
  bool isSameAs(const GraphPlan &Other) const;
  /// The sum of its nodes' weights.
  double weightOf(const Step &One) const;

  std::vector<Step> Steps; ///< Each after all that it waits for.
  /// The graphs, by their NodePlace::Parent, whose nodes and edges are not the
  /// model's, and all edges between their steps.
  llvm::SmallVector<int, 1> Rewired;
  std::vector<std::pair<unsigned, unsigned>> Edges;

  // The model's, when the plan was made.
  uint64_t Structure;
  std::vector<NodeWork::Shared> Works;
  std::vector<unsigned> Disabled;
};

} // namespace hone

#endif
