#include "runtime/hip/graphs/GraphBuilder.h"
#include "runtime/hip/Runtime.h"

using namespace llvm;
using namespace std::chrono_literals;

namespace hone {

void GraphBuilder::clear() {
  if (std::shared_ptr<Job> Abandoned = std::exchange(Building, nullptr)) {
    std::lock_guard Held(Abandoned->Lock);
    Abandoned->Clone.reset();
    Abandoned->Result.reset();
  }
  Built.reset();
}

void GraphBuilder::inherit(GraphBuilder &Other,
                           const GraphPlan::Shared &Wanted) {
  auto Fits = [&](const OwnGraph *Graph) {
    return Graph && Wanted->hasShapeOf(*Graph->plan()) &&
           std::ranges::equal(Wanted->Steps, Graph->plan()->Steps, {},
                              &GraphPlan::Step::Code, &GraphPlan::Step::Code);
  };
  if (!Wanted || Fits(graph()) || !Fits(Other.graph()))
    return;
  clear();
  Built = std::move(Other.Built);
  BuiltValidity = Other.BuiltValidity;
}

void GraphBuilder::begin(const GraphModel &Model,
                         const GraphPlan::Shared &Wanted, uint64_t Validity,
                         Effort Allowed) {
  Building = std::make_shared<Job>();
  Building->Clone = Model.clone();
  Building->Validity = Validity;
  auto Build = [Own = Building, Wanted, Flags = Flags,
                Device = Model.device()] {
    std::lock_guard Held(Own->Lock);
    DeviceScope Scope(Device);
    Own->Result = OwnGraph::build(std::move(Own->Clone), Wanted, Flags);
    Own->IsDone = true;
  };
  if (Allowed == Effort::AtOnce)
    Build();
  else
    Hone.Home.post(Build);
}

void GraphBuilder::collect(const GraphModel &Model) {
  if (!Building || !Building->IsDone)
    return;
  std::shared_ptr<Job> Done = std::exchange(Building, nullptr);
  HasFailed = !Done->Result;
  if (HasFailed) {
    for (const NodeWork::Shared &Work : Model.works())
      if (Work && Work->Target)
        Work->Target->noteObstacle("HIP refused a graph with its variant");
    return;
  }
  Built = std::move(Done->Result);
  BuiltValidity = Done->Validity;
  BuiltAt = std::chrono::steady_clock::now();
}

/// A graph whose structure keeps changing must not cost a build each time.
void GraphBuilder::discard() {
  constexpr unsigned LongestPause = 1024;
  Built.reset();
  bool WasBrief = std::chrono::steady_clock::now() - BuiltAt < 100ms;
  Pause = Hone.Set.Use == Mode::Auto && WasBrief ? NextPause : 0;
  NextPause = WasBrief ? std::min(2 * NextPause + 1, LongestPause) : 0;
}

void GraphBuilder::follow(const GraphModel &Model,
                          const GraphPlan::Shared &Wanted, uint64_t Validity,
                          Effort Allowed) {
  DeviceScope Scope(Model.device());
  IsUpToDate = true;
  if (!Wanted)
    return clear();
  collect(Model);
  if (Built && std::exchange(BuiltValidity, Validity) != Validity &&
      !Built->follow(Wanted))
    discard();
  auto IsWanted = [&] { return Built && Built->plan()->isSameAs(*Wanted); };
  if ((!IsWanted() || Built->isWornOut()) && !Building && !HasFailed) {
    if (Pause) {
      --Pause;
    } else if (Allowed != Effort::None) {
      begin(Model, Wanted, Validity, Allowed);
      if (Allowed == Effort::AtOnce)
        collect(Model);
    }
  }
  IsUpToDate = HasFailed || (IsWanted() && !Building);
}

} // namespace hone
