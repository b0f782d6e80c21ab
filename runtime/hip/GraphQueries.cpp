#include "runtime/hip/GraphQueries.h"
#include "llvm/ADT/DenseMap.h"

using namespace llvm;

namespace hone {

std::vector<hipGraphNode_t> nodesOf(hipGraph_t Graph) {
  size_t Count = 0;
  succeeded(hip().hipGraphGetNodes(Graph, nullptr, &Count));
  std::vector<hipGraphNode_t> Nodes(Count);
  if (Count && !succeeded(hip().hipGraphGetNodes(Graph, Nodes.data(), &Count)))
    return {};
  return Nodes;
}

hipGraphNodeType typeOf(hipGraphNode_t Node) {
  hipGraphNodeType Type = hipGraphNodeTypeEmpty;
  succeeded(hip().hipGraphNodeGetType(Node, &Type));
  return Type;
}

hipGraph_t childOf(hipGraphNode_t Node) {
  hipGraph_t Child = nullptr;
  if (typeOf(Node) == hipGraphNodeTypeGraph)
    succeeded(hip().hipGraphChildGraphNodeGetGraph(Node, &Child));
  return Child;
}

std::vector<size_t> topologyOf(hipGraph_t Graph,
                               ArrayRef<hipGraphNode_t> Nodes) {
  std::vector<size_t> Shape;
  DenseMap<hipGraphNode_t, size_t> Index;
  for (hipGraphNode_t Node : Nodes) {
    Index[Node] = Shape.size();
    Shape.push_back(typeOf(Node));
  }
  size_t Count = 0;
  succeeded(hip().hipGraphGetEdges(Graph, nullptr, nullptr, &Count));
  std::vector<hipGraphNode_t> From(Count), To(Count);
  if (Count)
    succeeded(hip().hipGraphGetEdges(Graph, From.data(), To.data(), &Count));
  for (hipGraphNode_t End : concat<hipGraphNode_t>(From, To))
    Shape.push_back(Index.lookup(End));
  return Shape;
}

} // namespace hone
