#include "runtime/hip/graphs/GraphAccounts.h"
#include "runtime/hip/Runtime.h"

using namespace llvm;

namespace hone {

GraphAccounts::~GraphAccounts() {
  if (Running && !Hone.Gpus.Captures)
    Hone.Times.collect();
  flush();
}

void GraphAccounts::switchTo(GraphPlan::Shared Plan) {
  if (Plan == Running)
    return;
  bookLaunches();
  Running = std::move(Plan);
  bool HasVariants = Running->hasVariants();
  Samples = HasVariants ? &Timed->Specialized : &Timed->Plain;
  if (HasVariants)
    Fastest = Running;
  if (Hone.Set.Use != Mode::Auto)
    Samples->stop();
}

std::optional<GraphTrial::Turn>
GraphAccounts::begin(std::optional<GraphTrial::Turn> Turn, hipStream_t Stream,
                     bool MaySample) {
  if (Hone.Timeline)
    for (const GraphPlan::Step &One : Running->Steps)
      if (One.Work && One.Work->Target &&
          !binary_search(Running->Disabled, One.Nodes[0]))
        Hone.traceLaunch(*One.Work->Target, One.Work->Original.Shape, One.Code);
  if (!Turn && MaySample && isSampleDue() && Samples->plan(/*IsUrgent=*/false))
    if (auto Pair = Hone.Times.acquire(Device))
      Turn = {*Pair, [](std::optional<double>) {}};
  if (Turn)
    Turn->Done = [Alive = Timed, Own = Samples, Ticket = Samples->begin(Stream),
                  Next =
                      std::move(Turn->Done)](std::optional<double> Us) mutable {
      Own->end(Ticket, Us);
      Next(Us);
    };
  count();
  return Turn;
}

void GraphAccounts::flush() {
  bookLaunches();
  bookTime();
}

void GraphAccounts::bookLaunches() {
  if (uint64_t Launches = std::exchange(Unbooked, 0))
    for (const GraphPlan::Step &One : Running->Steps)
      if (One.Work && One.Work->Target &&
          !binary_search(Running->Disabled, One.Nodes[0]))
        One.Work->Target->countInGraph(One.Code, Launches);
}

/// \p Speedup stands in for a time that has not been taken.
std::optional<DeviceTime> GraphAccounts::totalTime(double Speedup) const {
  const auto &[Plain, Specialized] = *Timed;
  std::optional<double> PlainUs = Plain.meanUs(), FastUs = Specialized.meanUs();
  if (!PlainUs && !FastUs)
    return std::nullopt;
  double Before = PlainUs ? *PlainUs : *FastUs * Speedup;
  double After = FastUs ? *FastUs : Before / Speedup;
  return DeviceTime{Before * (Plain.launches() + Specialized.launches()),
                    Before * Plain.launches() + After * Specialized.launches()};
}

/// Divides the graph's time among its kernels by weight, and what was saved
/// among those that run variants.
void GraphAccounts::bookTime() {
  const GraphPlan *Plan = Fastest ? Fastest.get() : Running.get();
  if (!Plan)
    return;
  double All = 0, Specialized = 0, Saved = 0;
  for (const GraphPlan::Step &One : Plan->Steps) {
    double Weight = Plan->weightOf(One);
    All += Weight;
    if (One.Code) {
      Specialized += Weight;
      Saved += Weight * (One.Code->Slot.speedupOf(*One.Code) - 1);
    }
  }
  std::optional<DeviceTime> Total =
      All > 0 ? totalTime(1 + Saved / All) : std::nullopt;
  if (!Total)
    return;
  DeviceTime Old = std::exchange(Booked, *Total);
  double Took = Total->ActualUs - Old.ActualUs,
         Gained = Total->OriginalUs - Old.OriginalUs - Took;
  for (const GraphPlan::Step &One : Plan->Steps)
    for (unsigned Node : One.Nodes) {
      const NodeWork *Work = Plan->Works[Node].get();
      if (!Work || !Work->Target)
        continue;
      double Share = Work->weight() / All, Actual = Share * Took;
      if (Specialized > 0)
        Share = One.Code ? Work->weight() / Specialized : 0;
      Work->Target->addGraphTime({Actual + Share * Gained, Actual});
    }
}

} // namespace hone
