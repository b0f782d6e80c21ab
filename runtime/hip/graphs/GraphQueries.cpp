#include "runtime/hip/graphs/GraphQueries.h"
#include "runtime/hip/code/LoadedObjects.h"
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

bool mayWaitForHost(hipGraphNode_t Node) {
  hipGraphNodeType Type = typeOf(Node);
  // The kinds after these came with HIP 6.4, and can wait for a value.
  return Type == hipGraphNodeTypeHost ||
         Type == hipGraphNodeTypeExtSemaphoreWait ||
         Type > hipGraphNodeTypeMemcpyToSymbol;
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

std::vector<size_t> launchOrderOf(ArrayRef<size_t> Topology, size_t Count) {
  ArrayRef<size_t> Ends = Topology.drop_front(Count);
  std::vector<SmallVector<size_t, 1>> Successors(Count);
  std::vector<size_t> Waiting(Count), Order;
  for (auto [From, To] : zip(Ends, Ends.drop_front(Ends.size() / 2))) {
    Successors[From].push_back(To);
    ++Waiting[To];
  }
  for (size_t Node = 0; Node < Count; ++Node)
    if (!Waiting[Node])
      Order.push_back(Node);
  for (size_t Next = 0; Next < Order.size(); ++Next)
    for (size_t Node : Successors[Order[Next]])
      if (!--Waiting[Node])
        Order.push_back(Node);
  return Order;
}

// Making a node loads its kernel on its GPU.
bool mayBelongToAnotherGpu(StringRef Kernel) {
  constexpr int Hip7 = 70'000'000;
  int Version = 0, Gpus = 0;
  succeeded(hip().hipRuntimeGetVersion(&Version));
  succeeded(hip().hipGetDeviceCount(&Gpus));
  return Version >= Hip7 && Gpus > 1 &&
         areOnSeveralAgents(loadedObjects(Kernel));
}

} // namespace hone
