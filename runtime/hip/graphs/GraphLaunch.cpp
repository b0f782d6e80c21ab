#include "runtime/hip/graphs/GraphQueries.h"
#include "runtime/hip/launch/Select.h"

using namespace llvm;
using namespace std::chrono_literals;

namespace hone {

void ExecutableGraph::choose(Part &Node) {
  if (Node.IsLost || IsAbandoned)
    return;
  for (KernelNode &One : Node.Kernels) {
    if (One.IsEligible && std::exchange(One.IsNew, false) &&
        mayBelongToAnotherGpu(One.Target->symbol()))
      One.Original.Obstacle = "it is used on several GPUs, and HIP 7 does not "
                              "tell which one a graph node is for";
    bool IsFinal = !One.IsEligible;
    Choice Chosen;
    if (One.IsEligible)
      Chosen = One.Target->select(One.Original, &IsFinal);
    if (Chosen.Slot && Chosen.Slot->is(VariantState::Checking)) {
      if (!canLaunchNodeByNode())
        Chosen.Slot->waiveCheck(
            "its graph has nodes other than kernels that Hone can launch");
      WantsCheck |= Node.IsEnabled && Chosen.Slot->wantsCheck();
      Chosen = One.Target->selectAgain(One.Original);
      enqueue(Node);
    }
    if (!Chosen.Code && !IsFinal)
      enqueue(Node);
    One.Tried = Chosen.Code && Chosen.Code->IsOnTrial ? Chosen.Code : nullptr;
    HasTrial |= One.Tried != nullptr;
    One.Wanted = One.Tried && !Contest.isVariantsTurn() ? nullptr : Chosen.Code;
  }
  apply(Node);
}

/// A large graph is worked through over several launches, unless this is a warm
/// start or the mode is eager.
void ExecutableGraph::advance() {
  bool MayWait = Hone.Set.Use == Mode::Eager || std::exchange(IsWarm, false);
  auto Limit = std::chrono::steady_clock::now() + 300us;
  for (size_t Left = Unsettled.size();
       Left && (MayWait || std::chrono::steady_clock::now() < Limit); --Left) {
    Part &Node = *Unsettled.front();
    Unsettled.pop_front();
    Node.IsQueued = false;
    choose(Node);
  }
}

/// Queues the nodes that do not run what the trial needs next. If there are
/// none, returns the variants that are on trial.
std::optional<GraphTrial::Entrants> ExecutableGraph::lineUp() {
  GraphTrial::Entrants Present;
  bool IsReady = true;
  for (Part &Node : Parts)
    for (KernelNode &One : Node.Kernels) {
      if (!One.Tried || Node.IsLost)
        continue;
      Present.try_emplace(One.Tried, One.Target);
      if (!One.Tried->IsOnTrial ||
          Contest.isVariantsTurn() != (One.Running != nullptr)) {
        IsReady = false;
        enqueue(Node);
      }
    }
  HasTrial = !Present.empty();
  return IsReady ? std::optional(std::move(Present)) : std::nullopt;
}

void ExecutableGraph::prepareLaunch() {
  if (uint64_t Now = Hone.generation(); std::exchange(Generation, Now) != Now)
    for (Part &Node : Parts) {
      if (any_of(Node.Kernels, std::mem_fn(&KernelNode::Running)))
        choose(Node);
      else if (!IsAbandoned)
        enqueue(Node);
    }
  if (HasTrial)
    lineUp();
  if (!Unsettled.empty() && Launches >= HoldUntil)
    advance();
}

bool ExecutableGraph::canLaunchNodeByNode() const {
  return !MayPoll && all_of(zip_first(Parts, Topology), [](const auto &Pair) {
    const auto &[Node, Type] = Pair;
    return Type == hipGraphNodeTypeEmpty ||
           (Type == hipGraphNodeTypeKernel && !Node.IsLost &&
            Node.Kernels.size() == 1 && Node.Kernels[0].IsEligible &&
            !Node.Kernels[0].Original.Obstacle);
  });
}

/// A check needs a kernel's inputs as the nodes before it leave them, and
/// nothing can be put between the nodes of an executable graph.
hipError_t ExecutableGraph::launchNodeByNode(hipStream_t Stream, Call Submit) {
  bool HasBegun = false;
  for (size_t Position : launchOrderOf(Topology, Parts.size())) {
    const Part &Node = Parts[Position];
    if (Node.Kernels.empty() || !Node.IsEnabled)
      continue;
    Launch Alone = Node.Kernels[0].Original;
    Alone.Stream = Stream;
    std::optional<hipError_t> Status =
        launchNode(*Node.Kernels[0].Target, Alone);
    if (!Status && !HasBegun)
      return Submit();
    if (Status != hipSuccess)
      return Status.value_or(hipErrorLaunchFailure);
    HasBegun = true;
  }
  return hipSuccess;
}

void ExecutableGraph::noteLaunch() {
  ++Launches;
  if (Hone.Timeline) [[unlikely]]
    for (const Part &Node : Parts)
      for (const KernelNode &One : Node.Kernels)
        if (Node.IsEnabled)
          Hone.traceLaunch(*One.Target, One.Original.Shape, One.Running);
}

/// Counts the launch, and times it if it is a turn of the trial or a sample.
std::optional<GraphTrial::Turn> ExecutableGraph::planTiming(hipStream_t Stream,
                                                            bool MayTime) {
  std::optional<GraphTrial::Turn> Timed;
  if (auto Present = MayTime && HasTrial ? lineUp() : std::nullopt)
    Timed = Contest.takeTurn(std::move(*Present),
                             weightOf(std::mem_fn(&KernelNode::Tried)) /
                                 weightOf([](auto &) { return true; }));
  Sampler &Samples = Times->samplerFor(RunningVariants);
  if (Hone.Set.Use != Mode::Auto)
    Samples.stop();
  if (!Timed && MayTime && Samples.isDue() && Samples.plan(/*IsUrgent=*/false))
    if (auto Pair = Hone.Times.acquire(Device))
      Timed = {*Pair, [](std::optional<double>) {}};
  if (Timed)
    Timed->Done =
        [Alive = Times, &Samples, Ticket = Samples.begin(Stream),
         Next = std::move(Timed->Done)](std::optional<double> Us) mutable {
          Samples.end(Ticket, Us);
          Next(Us);
        };
  Samples.count();
  return Timed;
}

hipError_t ExecutableGraph::launch(hipStream_t Stream, Call Submit) {
  std::unique_lock Held(Lock);
  StreamId On = Hone.Gpus.identify(Stream);
  if (MayPoll)
    backlog::add(backlog::Work::Polling, On);
  Sampler &Samples = Times->samplerFor(RunningVariants);
  bool IsOurs = On.Device == Device && !Hone.isOffInThisThread() &&
                !Hone.Gpus.isCapturing(Stream);
  if (IsOurs && Unsettled.empty() && !HasTrial && !Samples.isDue() &&
      Generation == Hone.generation() && !Hone.Timeline) [[likely]] {
    ++Launches;
    Samples.count();
    Held.unlock();
    return Submit();
  }
  if (IsOurs) {
    prepareLaunch();
    // Variants that are compiled together are checked together.
    if (std::exchange(WantsCheck, false) && canLaunchNodeByNode() &&
        (Hone.Set.Use == Mode::Eager || !Hone.Variants.pending()))
      return launchNodeByNode(Stream, Submit);
  } else if (RunningVariants) {
    for (Part &Node : Parts)
      restore(Node);
  }
  noteLaunch();
  std::optional<GraphTrial::Turn> Timed = planTiming(Stream, IsOurs);
  Held.unlock();
  return Timed ? Hone.Times.watchAround(Timed->Pair, Stream, Submit,
                                        std::move(Timed->Done))
               : Submit();
}

double ExecutableGraph::KernelNode::weight() const {
  // A launch costs about as much as this many light threads.
  constexpr double ThreadsOfLaunch = 1 << 18;
  double Threads = 1;
  for (uint32_t Size :
       concat<const uint32_t>(Original.Shape.Grid, Original.Shape.Block))
    Threads *= Size;
  return ThreadsOfLaunch + Threads;
}

double
ExecutableGraph::weightOf(function_ref<bool(const KernelNode &)> Counts) const {
  double Sum = 0;
  for (const Part &Node : Parts)
    for (const KernelNode &One : Node.Kernels)
      Sum += Counts(One) ? One.weight() : 0;
  return Sum;
}

/// Divides the graph's time among its kernels by weight, and what was saved
/// among those that run variants.
void ExecutableGraph::flushTime() {
  double All = weightOf([](auto &) { return true; }), Saved = 0,
         Specialized = weightOf(std::mem_fn(&KernelNode::Running));
  if (All == 0)
    return;
  for (const Part &Node : Parts)
    for (const KernelNode &One : Node.Kernels)
      if (One.Running)
        Saved += One.weight() * (One.Running->Slot.speedupOf(*One.Running) - 1);
  std::optional<DeviceTime> New = Times->takeNews(1 + Saved / All);
  if (!New)
    return;
  for (const Part &Node : Parts)
    for (const KernelNode &One : Node.Kernels) {
      double Share = One.weight() / All, Actual = Share * New->ActualUs;
      if (Specialized > 0)
        Share = One.Running ? One.weight() / Specialized : 0;
      One.Target->addGraphTime(
          {Actual + Share * (New->OriginalUs - New->ActualUs), Actual});
    }
}

} // namespace hone
