// Asks HIP what a graph's template is made of.

#ifndef HONE_RUNTIME_HIP_GRAPHS_GRAPHQUERIES_H
#define HONE_RUNTIME_HIP_GRAPHS_GRAPHQUERIES_H

#include "runtime/hip/Hip.h"
#include "llvm/ADT/ArrayRef.h"
#include <vector>

namespace hone {

std::vector<hipGraphNode_t> nodesOf(hipGraph_t Graph);
hipGraphNodeType typeOf(hipGraphNode_t Node);
/// Null unless \p Node is a child graph.
hipGraph_t childOf(hipGraphNode_t Node);
/// Whether \p Node may hold its stream back until the host acts.
bool mayWaitForHost(hipGraphNode_t Node);
/// Equal for two graphs whose nodes hipGraphExecUpdate pairs off in order.
std::vector<size_t> topologyOf(hipGraph_t Graph,
                               llvm::ArrayRef<hipGraphNode_t> Nodes);
/// The positions of a graph's \p Count nodes, each after all that it depends
/// on.
std::vector<size_t> launchOrderOf(llvm::ArrayRef<size_t> Topology,
                                  size_t Count);

/// Whether a node with this kernel may belong to another GPU than one on which
/// the kernel is loaded. HIP 7 keeps a GPU with each node, cannot be asked for
/// it, and moves the node to the current one with any update.
bool mayBelongToAnotherGpu(llvm::StringRef Kernel);

} // namespace hone

#endif
