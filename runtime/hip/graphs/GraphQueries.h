// Asks HIP what a graph's template is made of.

#ifndef HONE_RUNTIME_HIP_GRAPHS_GRAPHQUERIES_H
#define HONE_RUNTIME_HIP_GRAPHS_GRAPHQUERIES_H

#include "runtime/hip/Hip.h"
#include "llvm/ADT/SmallVector.h"
#include <optional>
#include <vector>

namespace hone {

struct DestroyGraph {
  void operator()(hipGraph_t Graph) const;
};
using OwnedGraph = std::unique_ptr<ihipGraph, DestroyGraph>;

/// Null if HIP refuses.
OwnedGraph cloneOf(hipGraph_t Graph);

/// A node's kind, and its place in its graph. Nodes are named by their numbers.
struct NodePlace {
  static constexpr int TopLevel = -1;

  hipGraphNodeType Type = hipGraphNodeTypeEmpty;
  int Parent = TopLevel; ///< The child graph that it is in.
  llvm::SmallVector<unsigned, 1> After{};

  bool operator==(const NodePlace &) const = default;
};

/// The nodes of a graph as HIP lists them, each child graph followed by its
/// own. A clone has the same places, and so has a graph whose nodes
/// hipGraphExecUpdate pairs off with these in order.
struct NodeList {
  explicit NodeList(hipGraph_t Graph);

  /// Whether each node comes after all that it waits for.
  bool isInOrder() const;

  std::vector<hipGraphNode_t> Handles;
  std::vector<NodePlace> Places;

private:
  void add(hipGraph_t Graph, int Parent);
};

/// Null unless \p Node is a child graph.
hipGraph_t childOf(hipGraphNode_t Node);
/// Whether such a node may hold its stream back until the host acts.
bool mayWaitForHost(hipGraphNodeType Type);

/// Whether a node with this kernel may belong to another GPU than one on which
/// the kernel is loaded. HIP 7 keeps a GPU with each node, cannot be asked for
/// it, and moves the node to the current one with any update.
bool mayBelongToAnotherGpu(llvm::StringRef Kernel);

} // namespace hone

#endif
