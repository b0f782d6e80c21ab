#include "runtime/hip/graphs/OwnGraph.h"
#include "runtime/hip/Runtime.h"

using namespace llvm;

namespace hone {

static Geometry launchedShapeOf(const GraphPlan::Step &One) {
  const Geometry &Asked = One.Work->Original.Shape;
  return One.Code ? One.Code->shapeFor(Asked) : Asked;
}

static hipKernelNodeParams paramsOf(const GraphPlan::Step &One,
                                    const Geometry &Shape) {
  const Launch &Call = One.Work->Original;
  const auto &[Grid, Block, Lds] = Shape;
  hipKernelNodeParams Params{};
  Params.func = One.Code ? One.Code->Function : const_cast<void *>(Call.Handle);
  Params.gridDim = {Grid[0], Grid[1], Grid[2]};
  Params.blockDim = {Block[0], Block[1], Block[2]};
  Params.sharedMemBytes = Lds;
  Params.kernelParams = Call.Pointers;
  Params.extra = Call.Extra;
  return Params;
}

/// HIP checks a new block against the bounds of the old function, so one that
/// grows is set in two steps, the first with one thread.
static bool
replaceKernel(const Geometry &Before, const GraphPlan::Step &New,
              function_ref<hipError_t(const hipKernelNodeParams *)> Set) {
  auto SetTo = [&](const Geometry &Shape) {
    hipKernelNodeParams Params = paramsOf(New, Shape);
    return succeeded(Set(&Params));
  };
  Geometry Shape = launchedShapeOf(New);
  bool Grows = volumeOf(Shape.Block) > volumeOf(Before.Block) ||
               Shape.DynamicLds > Before.DynamicLds;
  return (!Grows || SetTo(Geometry())) && SetTo(Shape);
}

std::unique_ptr<OwnGraph>
OwnGraph::build(OwnedGraph Clone, GraphPlan::Shared Plan, uint64_t Flags) {
  std::unique_ptr<OwnGraph> New(new OwnGraph);
  New->Plan = std::move(Plan);
  New->Template = std::move(Clone);
  hipGraphExec_t Made = nullptr;
  if (!New->Template || !New->editTemplate() ||
      !succeeded(hip().hipGraphInstantiateWithFlags(&Made, New->Template.get(),
                                                    Flags)))
    return nullptr;
  New->Executable = Made;
  New->Device = Runtime::get().Gpus.deviceOf(nullptr);
  for (auto [One, Node] : zip(New->Plan->Steps, New->Handles))
    if (binary_search(New->Plan->Disabled, One.Nodes[0]) &&
        !succeeded(hip().hipGraphNodeSetEnabled(Made, Node, 0)))
      return nullptr;
  return New;
}

OwnGraph::~OwnGraph() {
  if (Executable)
    Runtime::get().Executables.Disposal.add(Executable, Device, Streams);
}

bool OwnGraph::editTemplate() {
  NodeList Nodes(Template.get());
  for (const GraphPlan::Step &One : Plan->Steps) {
    if (One.Nodes.back() >= Nodes.Handles.size())
      return false;
    hipGraphNode_t Node = Nodes.Handles[One.Nodes[0]];
    Handles.push_back(Node);
    IsNested.push_back(Nodes.Places[One.Nodes[0]].Parent !=
                       NodePlace::TopLevel);
    if (One.Code && !One.isFused() &&
        !replaceKernel(One.Work->Original.Shape, One, [&](const auto *Params) {
          return hip().hipGraphKernelNodeSetParams(Node, Params);
        }))
      return false;
  }
  return all_of(Plan->Rewired, [&](int Parent) {
    return rewire(Nodes, Parent,
                  Parent == NodePlace::TopLevel
                      ? Template.get()
                      : childOf(Nodes.Handles[Parent]));
  });
}

/// Gives one graph or child graph the plan's nodes and edges.
bool OwnGraph::rewire(const NodeList &Nodes, int Parent, hipGraph_t Graph) {
  auto IsHere = [&](const GraphPlan::Step &One) {
    return Nodes.Places[One.Nodes[0]].Parent == Parent;
  };
  std::vector<hipGraphNode_t> From, To;
  for (auto [Node, Place] : zip(Nodes.Handles, Nodes.Places))
    if (Place.Parent == Parent)
      for (unsigned Earlier : Place.After)
        From.push_back(Nodes.Handles[Earlier]), To.push_back(Node);
  if (!From.empty() && !succeeded(hip().hipGraphRemoveDependencies(
                           Graph, From.data(), To.data(), From.size())))
    return false;

  std::vector<bool> IsKept(Nodes.Handles.size());
  for (auto [One, Node] : zip(Plan->Steps, Handles)) {
    IsKept[One.Nodes[0]] = !One.isFused();
    if (!One.isFused() || !IsHere(One))
      continue;
    hipKernelNodeParams Params = paramsOf(One, launchedShapeOf(One));
    if (!succeeded(
            hip().hipGraphAddKernelNode(&Node, Graph, nullptr, 0, &Params)))
      return false;
  }
  for (auto [Number, Node, Place] : enumerate(Nodes.Handles, Nodes.Places))
    if (Place.Parent == Parent && !IsKept[Number] &&
        !succeeded(hip().hipGraphDestroyNode(Node)))
      return false;

  From.clear(), To.clear();
  for (auto [Earlier, Later] : Plan->Edges)
    if (IsHere(Plan->Steps[Later]))
      From.push_back(Handles[Earlier]), To.push_back(Handles[Later]);
  return From.empty() || succeeded(hip().hipGraphAddDependencies(
                             Graph, From.data(), To.data(), From.size()));
}

bool OwnGraph::patch(hipGraphNode_t Node, const GraphPlan::Step &Old,
                     const GraphPlan::Step &New) {
  ++Patches;
  if (const std::optional<LinearCopy> &Copy = New.Work->Copy)
    return succeeded(hip().hipGraphExecMemcpyNodeSetParams1D(
        Executable, Node, Copy->To, Copy->From, Copy->Bytes, Copy->Kind));
  if (New.Work->Fill)
    return succeeded(hip().hipGraphExecMemsetNodeSetParams(Executable, Node,
                                                           &*New.Work->Fill));
  return replaceKernel(launchedShapeOf(Old), New, [&](const auto *Params) {
    return hip().hipGraphExecKernelNodeSetParams(Executable, Node, Params);
  });
}

bool OwnGraph::follow(GraphPlan::Shared New) {
  if (!Plan->hasShapeOf(*New))
    return false;
  // HIP 7.2 may launch freed packets after an update of a graph with a disabled
  // node (ROCm/rocm-systems#9063).
  bool MayPatch = Plan->Disabled.empty();
  for (auto [Number, Node, Old, Now] :
       enumerate(Handles, Plan->Steps, New->Steps))
    if (!Old.isSameAs(Now) &&
        (!MayPatch || IsNested[Number] || !patch(Node, Old, Now)))
      return false;
  Plan = std::move(New);
  return true;
}

bool OwnGraph::isWornOut() const {
  // About what fits into the memory that HIP sets aside for updates.
  constexpr size_t Spare = 256;
  return Patches > Spare + Handles.size();
}

} // namespace hone
