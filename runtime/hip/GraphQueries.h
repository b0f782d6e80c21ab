// Asks HIP what a graph's template is made of.

#ifndef HONE_RUNTIME_HIP_GRAPHQUERIES_H
#define HONE_RUNTIME_HIP_GRAPHQUERIES_H

#include "runtime/hip/Hip.h"
#include "llvm/ADT/ArrayRef.h"
#include <vector>

namespace hone {

std::vector<hipGraphNode_t> nodesOf(hipGraph_t Graph);
hipGraphNodeType typeOf(hipGraphNode_t Node);
/// Null unless \p Node is a child graph.
hipGraph_t childOf(hipGraphNode_t Node);
/// Equal for two graphs whose nodes hipGraphExecUpdate pairs off in order.
std::vector<size_t> topologyOf(hipGraph_t Graph,
                               llvm::ArrayRef<hipGraphNode_t> Nodes);

} // namespace hone

#endif
