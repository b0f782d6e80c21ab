#include "runtime/hip/graphs/ExecutableGraph.h"
#include "runtime/hip/Runtime.h"
#include "runtime/hip/graphs/StepByStep.h"
#include "runtime/hip/launch/LaunchRecorder.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace llvm;
using namespace std::chrono_literals;

namespace hone {

ExecutableGraph::ExecutableGraph(Runtime &Hone, hipGraphExec_t Executable,
                                 hipGraph_t Template, uint64_t Flags)
    : Hone(Hone), Original(Executable), Model(Hone, Template),
      Planner(Hone, Model), Proven(Hone, Flags), Challenger(Hone, Flags),
      Contest(Hone, Model.device()), Accounts(Hone, Model.device()) {}

hipError_t
ExecutableGraph::update(function_ref<hipError_t()> Update,
                        function_ref<void(GraphModel &, bool)> Follow) {
  std::lock_guard Held(Lock);
  hipError_t Status = Update();
  Follow(Model, Status == hipSuccess);
  Settled.reset();
  AsBuilt = nullptr;
  return Status;
}

void ExecutableGraph::forget(ArrayRef<std::shared_ptr<Kernel>> Gone) {
  std::lock_guard Held(Lock);
  Accounts.flush();
  if (none_of(Model.works(), [&](const NodeWork::Shared &Work) {
        return Work && is_contained(Gone, Work->Target);
      }))
    return;
  Proven.clear();
  Challenger.clear();
  Model.lose("a kernel of its graph was unloaded");
  Settled.reset();
}

void ExecutableGraph::flushCounts() {
  // An eager launch may hold the lock for long, and has few launches to add.
  if (std::unique_lock Held(Lock, std::try_to_lock); Held)
    Accounts.flush();
}

hipError_t ExecutableGraph::launch(hipStream_t Stream, Submit Launch) {
  std::lock_guard Held(Lock);
  StreamId On = Hone.Gpus.identify(Stream);
  if (Model.mayPoll())
    backlog::add(backlog::Work::Polling, On);
  bool IsOurs = On.Device == Model.device() && !Hone.isOffInThisThread() &&
                !Hone.Gpus.isCapturing(Stream);
  if (!IsOurs || !Settled || Generation != Hone.generation() ||
      Accounts.isSampleDue()) [[unlikely]]
    return launchSlowly(Stream, Launch, IsOurs);
  Accounts.count();
  return Launch(executableOf(*Settled, Stream));
}

/// Variants that are compiled together are checked and built in together.
bool ExecutableGraph::isTimeForChange() const {
  constexpr uint64_t LongestWait = 256;
  return Hone.Set.Use == Mode::Eager || !Hone.Variants.pending() ||
         SlowLaunches % LongestWait == 0;
}

std::optional<hipError_t> ExecutableGraph::record(hipStream_t Stream) {
  GraphPlan Plan(Model);
  Expected<StepByStep> Steps = StepByStep::create(Model, Plan);
  if (Steps)
    return Steps->launch(Stream, [&](Kernel &, const hone::Launch &Call) {
      return Hone.Recording->launch(Call);
    });
  std::string Why = toString(Steps.takeError());
  if (!std::exchange(HasWarned, true))
    Hone.Log(LogLevel::Warn, "", "a launch was not recorded: " + Why);
  return std::nullopt;
}

/// Gives a fused kernel its check, and launches it if it may serve.
static std::optional<hipError_t> launchFused(Kernel &Target,
                                             const Launch &Call) {
  if (VariantSlot *Slot = Target.selectAgain(Call).Slot;
      Slot && Slot->is(VariantState::Checking))
    Slot->check(Call);
  LoadedVariant *Code = Target.selectAgain(Call).Code;
  if (!Code || Code->IsOnTrial)
    return std::nullopt;
  Target.countInGraph(Code, 1);
  return submitKernel(Code->Function, Code->shapeFor(Call.Shape), Call);
}

std::optional<hipError_t> ExecutableGraph::check(hipStream_t Stream) {
  GraphPlan Plan = Planner.withAllFusions();
  Expected<StepByStep> Steps = StepByStep::create(Model, Plan);
  std::string Why = toString(Steps.takeError());
  // One that only nodes with a secret use would wait for ever.
  SmallPtrSet<const Kernel *, 16> Reached;
  for (const GraphPlan::Step &One : Plan.Steps)
    if (One.isFused())
      Reached.insert(One.Work->Target.get());
  for (const NodeWork::Shared &Work : Plan.Works)
    if (Work && Work->canRunAlone())
      Reached.insert(Work->Target.get());
  bool IsWanted = false;
  for (VariantSlot *Slot : Planner.unchecked())
    if (!Why.empty())
      Slot->waiveCheck(Why.c_str());
    else if (!Reached.contains(&Slot->kernel()))
      Slot->waiveCheck("its node cannot be launched outside its graph");
    else
      IsWanted = true;
  if (!IsWanted)
    return std::nullopt;
  return Steps->launch(Stream, [](Kernel &Target, const hone::Launch &Call) {
    return Target.sequence() ? launchFused(Target, Call)
                             : launchNode(Target, Call);
  });
}

OwnGraph *ExecutableGraph::chooseGraph(uint64_t Validity, bool MayWait,
                                       std::optional<GraphTrial::Turn> &Turn) {
  using Effort = GraphBuilder::Effort;
  // Instantiating so few nodes is not worth a wait for the background.
  constexpr size_t SmallGraph = 32;
  bool IsEager = Hone.Set.Use == Mode::Eager;
  Effort Allowed = Effort::None;
  bool IsUrgent = Model.isWarm() && !Proven.graph(),
       IsQuick = Model.size() <= SmallGraph && isTimeForChange();
  if (IsEager || (MayWait && (IsUrgent || IsQuick)))
    Allowed = Effort::AtOnce;
  else if (isTimeForChange() && SlowLaunches > 1)
    Allowed = Effort::InBackground;
  Proven.inherit(Challenger, Planner.proven());
  Proven.follow(Model, Planner.proven(), Validity, Allowed);
  Challenger.follow(Model, Planner.challenger(), Validity, Allowed);
  if (!Challenger.graph() || !Challenger.isUpToDate() || !Proven.isUpToDate())
    return Proven.graph();
  bool IsChallengers = Contest.isEntrantsTurn();
  Turn = Contest.takeTurn(Planner.entrants(), Planner.shareOfEntrants());
  return IsChallengers ? Challenger.graph() : Proven.graph();
}

hipError_t ExecutableGraph::launchSlowly(hipStream_t Stream, Submit Launch,
                                         bool IsOurs) {
  Settled.reset();
  Generation = Hone.generation();
  if (IsOurs && Hone.Recording)
    if (std::optional<hipError_t> Status = record(Stream))
      return *Status;

  OwnGraph *Own = nullptr;
  std::optional<GraphTrial::Turn> Turn;
  bool IsSettled = IsOurs && !Hone.Timeline && !Hone.Recording;
  if (Model.obstacle()) {
    Proven.clear();
    Challenger.clear();
  } else if (IsOurs && !Hone.Recording) {
    ++SlowLaunches;
    Pacer::Clock::time_point Begin = Pacer::Clock::now();
    bool MayWait = Hone.Waits.budgetLeft(Begin) > 0us;
    Patience Waits = Hone.Set.Use == Mode::Eager ? Patience::Compiler
                     : MayWait && Model.isWarm() ? Patience::Cache
                                                 : Patience::Nothing;
    uint64_t Validity = Model.version() + Hone.validity();
    Planner.refresh(Validity, Waits);
    if (!Planner.unchecked().empty() && isTimeForChange()) {
      if (std::optional<hipError_t> Status = check(Stream))
        return *Status;
      Planner.refresh(Validity, Waits);
    }
    Own = chooseGraph(Validity, MayWait, Turn);
    IsSettled &=
        Planner.isSettled() && Proven.isUpToDate() && !Planner.challenger();
    if (Pacer::Clock::time_point End = Pacer::Clock::now(); End - Begin > 50us)
      Hone.Waits.spend(Begin, End);
  }

  if (!Own && !AsBuilt)
    AsBuilt = std::make_shared<GraphPlan>(Model);
  Accounts.switchTo(Own ? Own->plan() : AsBuilt);
  hipGraphExec_t Chosen = executableOf(Own, Stream);
  if (IsSettled)
    Settled = Own;
  Turn = Accounts.begin(std::move(Turn), Stream, IsOurs && !Hone.Recording);
  return Turn ? Hone.Times.watchAround(
                    Turn->Pair, Stream, [&] { return Launch(Chosen); },
                    std::move(Turn->Done))
              : Launch(Chosen);
}

} // namespace hone
