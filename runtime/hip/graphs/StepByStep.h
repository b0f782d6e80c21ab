// Makes one launch of a graph as separate launches on its stream. A check or a
// recording needs a kernel's inputs as the nodes before it leave them, and
// nothing can be put between the nodes of an executable graph.

#ifndef HONE_RUNTIME_HIP_GRAPHS_STEPBYSTEP_H
#define HONE_RUNTIME_HIP_GRAPHS_STEPBYSTEP_H

#include "runtime/hip/graphs/OwnGraph.h"

namespace hone {

class StepByStep {
public:
  /// Submits one kernel, fused or not, of which \p Call is the launch on the
  /// stream. Gives none if it has not, and the kernel is then submitted as it
  /// was built.
  using Launcher = llvm::function_ref<std::optional<hipError_t>(
      Kernel &Target, const Launch &Call)>;

  /// Nodes that Hone cannot launch by itself go into graphs of their own. The
  /// error says why the launch cannot be taken apart. \p Plan must outlive the
  /// result.
  static llvm::Expected<StepByStep> create(const GraphModel &Model,
                                           const GraphPlan &Plan);

  hipError_t launch(hipStream_t Stream, Launcher Submit) const;

private:
  /// A step, or else a graph.
  struct Piece {
    const GraphPlan::Step *Step = nullptr;
    std::unique_ptr<OwnGraph> Graph{};
  };

  explicit StepByStep(const GraphPlan &Plan) : Plan(&Plan) {}

  const GraphPlan *Plan;
  std::vector<Piece> Pieces;
};

} // namespace hone

#endif
