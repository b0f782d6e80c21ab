#include "runtime/hip/graphs/GraphQueries.h"
#include "runtime/hip/code/LoadedObjects.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace hone {

static std::vector<hipGraphNode_t> nodesOf(hipGraph_t Graph) {
  size_t Count = 0;
  succeeded(hip().hipGraphGetNodes(Graph, nullptr, &Count));
  std::vector<hipGraphNode_t> Nodes(Count);
  if (Count && !succeeded(hip().hipGraphGetNodes(Graph, Nodes.data(), &Count)))
    return {};
  return Nodes;
}

static hipGraphNodeType typeOf(hipGraphNode_t Node) {
  hipGraphNodeType Type = hipGraphNodeTypeEmpty;
  succeeded(hip().hipGraphNodeGetType(Node, &Type));
  return Type;
}

void DestroyGraph::operator()(hipGraph_t Graph) const {
  succeeded(hip().hipGraphDestroy(Graph));
}

OwnedGraph cloneOf(hipGraph_t Graph) {
  hipGraph_t Clone = nullptr;
  return OwnedGraph(succeeded(hip().hipGraphClone(&Clone, Graph)) ? Clone
                                                                  : nullptr);
}

NodeList::NodeList(hipGraph_t Graph) { add(Graph, NodePlace::TopLevel); }

void NodeList::add(hipGraph_t Graph, int Parent) {
  DenseMap<hipGraphNode_t, unsigned> Numbers;
  for (hipGraphNode_t Node : nodesOf(Graph)) {
    int Number = int(Numbers[Node] = Handles.size());
    Handles.push_back(Node);
    Places.push_back({typeOf(Node), Parent});
    if (Places.back().Type == hipGraphNodeTypeGraph)
      add(childOf(Node), Number);
  }
  size_t Count = 0;
  succeeded(hip().hipGraphGetEdges(Graph, nullptr, nullptr, &Count));
  std::vector<hipGraphNode_t> From(Count), To(Count);
  if (!Count || Numbers.empty() ||
      !succeeded(hip().hipGraphGetEdges(Graph, From.data(), To.data(), &Count)))
    return;
  for (auto [Earlier, Later] : zip(From, To))
    Places[Numbers.lookup(Later)].After.push_back(Numbers.lookup(Earlier));
  for (auto [Node, Number] : Numbers)
    sort(Places[Number].After);
}

bool NodeList::isInOrder() const {
  return all_of(enumerate(Places), [](const auto &Node) {
    return Node.value().After.empty() ||
           Node.value().After.back() < Node.index();
  });
}

hipGraph_t childOf(hipGraphNode_t Node) {
  hipGraph_t Child = nullptr;
  if (typeOf(Node) == hipGraphNodeTypeGraph)
    succeeded(hip().hipGraphChildGraphNodeGetGraph(Node, &Child));
  return Child;
}

bool mayWaitForHost(hipGraphNodeType Type) {
  // The kinds after these came with HIP 6.4, and can wait for a value.
  return Type == hipGraphNodeTypeHost ||
         Type == hipGraphNodeTypeExtSemaphoreWait ||
         Type > hipGraphNodeTypeMemcpyToSymbol;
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
