// An executable graph of Hone's own, which is launched in the place of the
// application's.

#ifndef HONE_RUNTIME_HIP_GRAPHS_OWNGRAPH_H
#define HONE_RUNTIME_HIP_GRAPHS_OWNGRAPH_H

#include "runtime/hip/graphs/GraphDisposal.h"
#include "runtime/hip/graphs/GraphPlan.h"

namespace hone {

/// Its calls need the graph's device to be the current one.
class OwnGraph {
public:
  /// Makes \p Plan's graph out of a clone of its model, and instantiates that
  /// with \p Flags. Null if HIP refuses.
  static std::unique_ptr<OwnGraph>
  build(OwnedGraph Clone, GraphPlan::Shared Plan, uint64_t Flags);
  OwnGraph(const OwnGraph &) = delete;
  /// The launches that are queued still run.
  ~OwnGraph();

  /// For a launch on \p Stream.
  hipGraphExec_t executableOn(hipStream_t Stream) {
    if (!llvm::is_contained(Streams, UsedStream(Stream)))
      Streams.emplace_back(Stream);
    return Executable;
  }
  const GraphPlan::Shared &plan() const { return Plan; }

  /// Updates the nodes in which \p New differs, which must be a plan for the
  /// model as it is now. After a failure the graph must not be launched.
  bool follow(GraphPlan::Shared New);
  /// HIP gives the memory that updates take back only with the whole graph.
  bool isWornOut() const;

private:
  OwnGraph() = default;

  bool editTemplate();
  bool rewire(const NodeList &Nodes, int Parent, hipGraph_t Graph);
  bool patch(hipGraphNode_t Node, const GraphPlan::Step &Old,
             const GraphPlan::Step &New);

  GraphPlan::Shared Plan;
  /// Its handles name the nodes of the executable graph.
  OwnedGraph Template;
  std::vector<hipGraphNode_t> Handles; ///< By step.
  std::vector<bool> IsNested;
  hipGraphExec_t Executable = nullptr;
  int Device = 0;
  llvm::SmallVector<UsedStream, 1> Streams;
  size_t Patches = 0;
};

} // namespace hone

#endif
