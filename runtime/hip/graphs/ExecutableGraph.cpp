#include "runtime/hip/graphs/ExecutableGraph.h"
#include "runtime/hip/graphs/GraphQueries.h"
#include "runtime/hip/launch/Select.h"

using namespace llvm;
using namespace std::chrono_literals;

namespace hone {

static uint32_t threadsOf(const Geometry &Shape) {
  return Shape.Block[0] * Shape.Block[1] * Shape.Block[2];
}

ExecutableGraph::ExecutableGraph(Runtime &Hone, hipGraphExec_t Executable,
                                 hipGraph_t Template)
    : Hone(Hone), Executable(Executable), Device(Hone.Gpus.deviceOf(nullptr)),
      Contest(Hone, Device), Generation(Hone.generation()) {
  std::vector<hipGraphNode_t> Nodes = nodesOf(Template);
  Topology = topologyOf(Template, Nodes);
  Parts.resize(Nodes.size());
  for (auto [Index, Node, Into] : enumerate(Nodes, Parts)) {
    Positions[Node] = Index;
    Into.Handle = Node;
    read(Into, Node);
  }
  IsAbandoned = Unsettled.empty();
}

ExecutableGraph::~ExecutableGraph() {
  if (Launches && !Hone.Gpus.Captures)
    Hone.Times.collect();
  flushTime();
  for (Part &Node : Parts)
    clear(Node);
}

void ExecutableGraph::read(Part &Into, hipGraphNode_t Node) {
  if (hipGraph_t Child = childOf(Node))
    return readChild(Into, Child);
  if (typeOf(Node) == hipGraphNodeTypeKernel)
    readKernel(Into, Node, Into.Handle);
  else if (mayWaitForHost(Node))
    Mirror::loseAll();
}

void ExecutableGraph::readChild(Part &Into, hipGraph_t Graph) {
  if (succeeded(hip().hipGraphClone(&Into.Copy, Graph)))
    readNested(Into, Into.Copy, nullptr);
  else
    MayPoll = true;
}

void ExecutableGraph::readNested(Part &Into, hipGraph_t Graph,
                                 const char *Obstacle) {
  for (hipGraphNode_t Node : nodesOf(Graph)) {
    // HIP takes such an update, but goes on running the packets it has built.
    if (hipGraph_t Child = childOf(Node))
      readNested(Into, Child, "HIP cannot update the child of a child graph");
    else if (typeOf(Node) == hipGraphNodeTypeKernel)
      readKernel(Into, Node, Node, Obstacle);
    else if (mayWaitForHost(Node))
      Mirror::loseAll();
  }
}

void ExecutableGraph::readKernel(Part &Into, hipGraphNode_t Node,
                                 hipGraphNode_t Handle, const char *Obstacle) {
  hipKernelNodeParams Params{};
  hipKernelNodeAttrValue Attribute{};
  if (!succeeded(hip().hipGraphKernelNodeGetParams(Node, &Params))) {
    MayPoll = true;
    return;
  }
  // From HIP 6.4 on, a captured cooperative launch does not show here. HIP then
  // checks no limit, so only a kernel that waits for other blocks can tell, and
  // the compiler keeps as many of those resident as the original.
  succeeded(hip().hipGraphKernelNodeGetAttribute(
      Node, hipKernelNodeAttributeCooperative, &Attribute));
  addKernel(Into, Handle, Params, Attribute.cooperative, Obstacle);
}

void ExecutableGraph::addKernel(Part &Into, hipGraphNode_t Handle,
                                const hipKernelNodeParams &Params,
                                bool IsCooperative, const char *Obstacle) {
  Launch Call{
      Params.func,
      HandleKind::Either,
      geometryOf(Params.gridDim, Params.blockDim, Params.sharedMemBytes),
      nullptr,
      Params.kernelParams,
      Params.extra,
      IsCooperative};
  Call.Obstacle = IsAbandoned || Into.IsLost
                      ? "Hone could not follow an update of its graph"
                      : Obstacle;
  DeviceScope Scope(Device);
  Kernel *Target = Hone.kernelOf(Call);
  const KernelInfo *Info = Target ? Target->info() : nullptr;
  MayPoll |= !Info || Info->MayPoll;
  if (!Target)
    return;
  KernelNode &New = Into.Kernels.emplace_back();
  New.Handle = Handle;
  New.Target = Target->shared_from_this();
  New.Original = Call;
  auto Arguments = Call.arguments(Target->argumentBytes());
  if (!Info)
    return;
  if (!Arguments || Call.Obstacle) {
    Target->select(Call); // Notes the reason.
    return;
  }
  New.Bytes = Arguments->pack(Info->Arguments);
  for (ArgumentSlot Slot : Info->Arguments)
    New.Pointers.push_back(New.Bytes.data() + Slot.Offset);
  New.Original.Pointers = New.Pointers.data();
  New.Original.Extra = nullptr;
  New.IsEligible = true;
  IsWarm |= !Hone.Variants.recall(Target->symbol()).empty();
  enqueue(Into);
}

void ExecutableGraph::clear(Part &Node) {
  count(Node);
  RunningVariants -= count_if(Node.Kernels, std::mem_fn(&KernelNode::Running));
  Node.Kernels.clear();
  if (Node.Copy)
    succeeded(hip().hipGraphDestroy(std::exchange(Node.Copy, nullptr)));
}

ExecutableGraph::Part *ExecutableGraph::find(hipGraphNode_t Handle) {
  auto Found = Positions.find(Handle);
  return Found == Positions.end() ? nullptr : &Parts[Found->second];
}

void ExecutableGraph::enqueue(Part &Node) {
  if (!Node.Kernels.empty() && !std::exchange(Node.IsQueued, true))
    Unsettled.push_back(&Node);
}

void ExecutableGraph::count(Part &Node) {
  uint64_t New = Launches - std::exchange(Node.CountedLaunches, Launches);
  for (KernelNode &One : Node.Kernels)
    One.Target->countInGraph(One.Running, Node.IsEnabled ? New : 0);
}

void ExecutableGraph::flushCounts() {
  // An eager launch may hold the lock for long, and has few launches to add.
  std::unique_lock Held(Lock, std::try_to_lock);
  if (!Held)
    return;
  for (Part &Node : Parts)
    count(Node);
  flushTime();
}

/// HIP checks a new block size against the bounds of the old function, so one
/// that grows is set in two steps, the first \p AsOneThread.
bool ExecutableGraph::push(Part &Node, bool AsOneThread) {
  bool IsChanged = false;
  for (KernelNode &One : Node.Kernels) {
    auto ShapeWith = [&](const LoadedVariant *Code) {
      return Code ? Code->shapeFor(One.Original.Shape) : One.Original.Shape;
    };
    Geometry Shape = ShapeWith(One.Wanted);
    if (One.Wanted == One.Running ||
        (AsOneThread && threadsOf(Shape) <= threadsOf(ShapeWith(One.Running))))
      continue;
    auto [Grid, Block, Lds] = AsOneThread ? Geometry() : Shape;
    hipKernelNodeParams Params{};
    Params.func = One.Wanted ? One.Wanted->Function
                             : const_cast<void *>(One.Original.Handle);
    Params.gridDim = {Grid[0], Grid[1], Grid[2]};
    Params.blockDim = {Block[0], Block[1], Block[2]};
    Params.sharedMemBytes = Lds;
    Params.kernelParams = One.Original.Pointers;
    IsChanged = true;
    if (!succeeded(Node.Copy
                       ? hip().hipGraphKernelNodeSetParams(One.Handle, &Params)
                       : hip().hipGraphExecKernelNodeSetParams(
                             Executable, One.Handle, &Params)))
      return false;
  }
  return !Node.Copy || !IsChanged ||
         succeeded(hip().hipGraphExecChildGraphNodeSetParams(
             Executable, Node.Handle, Node.Copy));
}

void ExecutableGraph::apply(Part &Node) {
  if (all_of(Node.Kernels, [](auto &One) { return One.Wanted == One.Running; }))
    return;
  count(Node);
  auto RunsVariant = std::mem_fn(&KernelNode::Running);
  RunningVariants -= count_if(Node.Kernels, RunsVariant);
  DeviceScope Scope(Device);
  auto Push = [&] { return push(Node, true) && push(Node, false); };
  if (!Push()) {
    // Any of them may have been left with either function, at any size.
    Node.IsLost = true;
    for (KernelNode &One : Node.Kernels)
      if (LoadedVariant *Refused = std::exchange(One.Wanted, nullptr))
        One.Running = Refused;
    Push();
  }
  for (KernelNode &One : Node.Kernels)
    One.Running = One.Wanted;
  RunningVariants += count_if(Node.Kernels, RunsVariant);
}

void ExecutableGraph::restore(Part &Node) {
  for (KernelNode &One : Node.Kernels)
    One.Wanted = nullptr;
  apply(Node);
  enqueue(Node);
}

// The application's updates always meet the original function, so HIP accepts
// and rejects them as it would without Hone.
hipError_t ExecutableGraph::updateKernel(hipGraphNode_t Handle,
                                         const hipKernelNodeParams *Params,
                                         Call Update) {
  std::lock_guard Held(Lock);
  Part *Node = find(Handle);
  if (!Node) {
    MayPoll = true;
    for (Part &Child : Parts)
      if (Child.Copy)
        restore(Child);
    hipError_t Status = Update();
    for (Part &Child : Parts)
      Child.IsLost |= Child.Copy && Status == hipSuccess;
    return Status;
  }
  restore(*Node);
  hipError_t Status = Update();
  if (Status == hipSuccess) {
    bool IsCooperative =
        !Node->Kernels.empty() && Node->Kernels[0].Original.IsCooperative;
    clear(*Node);
    addKernel(*Node, Handle, *Params, IsCooperative, nullptr);
  }
  return Status;
}

hipError_t ExecutableGraph::updateChild(hipGraphNode_t Handle, hipGraph_t Graph,
                                        Call Update) {
  std::lock_guard Held(Lock);
  Part *Node = find(Handle);
  MayPoll |= !Node;
  if (!Node)
    return Update();
  restore(*Node);
  hipError_t Status = Update();
  // A failed update may have got halfway.
  Node->IsLost = Status != hipSuccess;
  MayPoll |= Node->IsLost;
  if (Status == hipSuccess) {
    clear(*Node);
    readChild(*Node, Graph);
  }
  return Status;
}

hipError_t ExecutableGraph::updateAll(hipGraph_t Graph, Call Update) {
  std::lock_guard Held(Lock);
  for (Part &Node : Parts)
    restore(Node);
  hipError_t Status = Update();
  if (Status != hipSuccess) {
    MayPoll = true;
    for (Part &Node : Parts)
      Node.IsLost = true;
    return Status;
  }
  std::vector<hipGraphNode_t> Nodes = nodesOf(Graph);
  bool IsAlike = topologyOf(Graph, Nodes) == Topology;
  for (auto [Into, Node] : zip(Parts, Nodes)) {
    clear(Into);
    Into.IsLost = !IsAlike || !Into.Handle;
    read(Into, Node);
  }
  // A large graph that is updated before each launch would pay every time.
  constexpr size_t SmallGraph = 16;
  if (Hone.Set.Use == Mode::Auto && Parts.size() > SmallGraph)
    HoldUntil = Launches + 2;
  return Status;
}

void ExecutableGraph::setEnabled(hipGraphNode_t Handle, bool IsEnabled) {
  std::lock_guard Held(Lock);
  if (Part *Node = find(Handle)) {
    count(*Node);
    Node->IsEnabled = IsEnabled;
  }
}

void ExecutableGraph::loseNode(hipGraphNode_t Handle) {
  std::lock_guard Held(Lock);
  if (Part *Node = find(Handle)) {
    restore(*Node);
    Node->IsLost = true;
    Node->Handle = nullptr;
    Positions.erase(Handle);
  }
}

} // namespace hone
