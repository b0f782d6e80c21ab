#include "runtime/hip/graphs/GraphModel.h"
#include "runtime/hip/Runtime.h"

using namespace llvm;

namespace hone {

GraphModel::GraphModel(Runtime &Hone, hipGraph_t Source)
    : Hone(Hone), Device(Hone.Gpus.deviceOf(nullptr)) {
  NodeList Nodes(Source);
  Places = Nodes.Places;
  Works.resize(size());
  Disabled.resize(size());
  for (auto [Number, Handle, Place] : enumerate(Nodes.Handles, Places)) {
    if (Place.Parent == NodePlace::TopLevel)
      Numbers[Handle] = Number;
    if (mayWaitForHost(Place.Type))
      Mirror::loseAll();
  }
  readAll(Source, Nodes);
}

bool GraphModel::isChain() const {
  DenseMap<int, unsigned> Last;
  for (auto [Number, Place] : enumerate(Places)) {
    auto [Before, IsFirst] = Last.try_emplace(Place.Parent, Number);
    if (!IsFirst &&
        !is_contained(Place.After, std::exchange(Before->second, Number)))
      return false;
  }
  return true;
}

bool GraphModel::hasChildren() const {
  return any_of(Places, [](const NodePlace &Place) {
    return Place.Type == hipGraphNodeTypeGraph;
  });
}

const char *GraphModel::obstacleIn(const NodeList &Nodes) const {
  for (const NodePlace &Place : Places) {
    if (is_contained({hipGraphNodeTypeMemAlloc, hipGraphNodeTypeMemFree},
                     Place.Type))
      return "its graph allocates or frees memory, and so cannot exist twice";
    if (is_contained({hipGraphNodeTypeExtSemaphoreSignal,
                      hipGraphNodeTypeExtSemaphoreWait},
                     Place.Type) ||
        Place.Type > hipGraphNodeTypeMemcpyToSymbol)
      return "its graph has a semaphore or a kind of node that Hone does not "
             "know";
  }
  return Nodes.isInOrder() ? nullptr
                           : "HIP does not list its graph's nodes in order";
}

void GraphModel::readAll(hipGraph_t Source, const NodeList &Nodes) {
  DeviceScope Scope(Device);
  const char *Why = obstacleIn(Nodes);
  Template = Why ? nullptr : cloneOf(Source);
  Handles = Nodes.Handles;
  if (Template) {
    NodeList Cloned(Template.get());
    if (Cloned.Places == Places)
      Handles = std::move(Cloned.Handles);
    else
      Template.reset();
  }
  bool IsPatchable = !std::exchange(Obstacle, nullptr);
  for (auto [Number, Handle] : enumerate(Nodes.Handles))
    IsPatchable &= read(Number, Handles[Number],
                        Places[Number].Type == hipGraphNodeTypeMemcpy
                            ? Hone.Executables.Notes.copyOf(Handle)
                            : std::nullopt);
  Structure += !IsPatchable;
  ++Version;
  if (!Template)
    leaveAlone(Why ? Why : "HIP could not clone its graph");
}

bool GraphModel::read(unsigned Node, hipGraphNode_t Handle,
                      std::optional<LinearCopy> Copy) {
  NodeWork::Shared New, &Old = Works[Node];
  switch (Places[Node].Type) {
  case hipGraphNodeTypeKernel: {
    New = NodeWork::ofKernel(Hone, Handle, Old.get());
    Kernel *Target = New ? New->Target.get() : nullptr;
    MayPoll |= !Target || Target->mayPoll();
    IsWarm = IsWarm || (New && New->IsEligible &&
                        !Hone.Variants.recall(Target->symbol()).empty());
    break;
  }
  case hipGraphNodeTypeMemset:
    New = NodeWork::ofFill(Hone, Handle);
    break;
  case hipGraphNodeTypeMemcpy:
    New = NodeWork::ofCopy(Hone, Copy);
    break;
  default:
    return Places[Node].Type == hipGraphNodeTypeEmpty;
  }
  bool IsPatchable = Old && New && Places[Node].Parent == NodePlace::TopLevel;
  if (!Old || !New || !Old->isSameAs(*New))
    Old = std::move(New);
  return IsPatchable;
}

void GraphModel::updateNode(hipGraphNode_t Handle,
                            function_ref<hipError_t(hipGraphNode_t)> Apply,
                            std::optional<LinearCopy> Copy) {
  auto Found = Numbers.find(Handle);
  DeviceScope Scope(Device);
  if (Obstacle || Found == Numbers.end() ||
      !succeeded(Apply(Handles[Found->second])))
    return lose();
  unsigned Node = Found->second;
  bool IsPatchable = read(Node, Handles[Node], Copy);
  for (unsigned Inner = Node + 1;
       Inner < size() && Places[Inner].Parent >= int(Node); ++Inner) {
    // HIP takes such an update, but goes on running the packets it has built.
    if (Places[Inner].Type == hipGraphNodeTypeGraph)
      return lose("HIP cannot update the child of a child graph");
    read(Inner, Handles[Inner], std::nullopt);
  }
  Structure += !IsPatchable;
  ++Version;
}

// An update leaves a node's edges and attributes as they were, and some
// versions of HIP also the kernels of a child graph.
void GraphModel::updateAll(hipGraph_t Source) {
  auto KeepsSomething = [this] {
    return hasChildren() || any_of(Works, [](const NodeWork::Shared &Work) {
             return Work && Work->HasSecret;
           });
  };
  NodeList Nodes(Source);
  if (Nodes.Places != Places || KeepsSomething())
    return lose();
  readAll(Source, Nodes);
  if (KeepsSomething())
    lose();
}

void GraphModel::setEnabled(hipGraphNode_t Handle, bool IsEnabled) {
  auto Found = Numbers.find(Handle);
  if (Found == Numbers.end())
    return lose();
  if (isEnabled(Found->second) == IsEnabled)
    return;
  Disabled[Found->second] = !IsEnabled;
  ++Structure, ++Version;
}

void GraphModel::lose(const char *Why) {
  MayPoll = true;
  if (!Obstacle)
    leaveAlone(Why);
}

void GraphModel::leaveAlone(const char *Why) {
  Obstacle = Why;
  ++Structure, ++Version;
  for (const NodeWork::Shared &Work : Works)
    if (Work && Work->Target)
      Work->Target->noteObstacle(Why);
}

} // namespace hone
