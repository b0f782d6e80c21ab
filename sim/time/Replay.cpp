#include "sim/time/Replay.h"
#include "sim/time/AddressMap.h"
#include <bit>

using namespace sim;

namespace {

/// Between two waves that a shader engine starts.
constexpr double WaveInterval = 4.3;
constexpr double LdsLatency = 56, LdsQueueCycles = 32;
constexpr double BarrierCycles = 16;

} // namespace

Replay::Replay(const Chip &Shape, CacheContents &Contents,
               const Footprint &Needs)
    : Shape(Shape), Contents(Contents), Needs(Needs),
      Tail((Needs.Groups - 1) % (Shape.units() * Needs.groupsPerUnit()) + 1),
      Memory(Shape, Contents), Dies(Shape.Dies) {
  for (Die &Each : Dies) {
    Each.Units.resize(Shape.UnitsPerDie);
    Each.Engines.resize(Shape.EnginesPerDie);
  }
}

void Replay::add(GroupTrace &Trace) {
  if (Spares.empty())
    Spares.push_back(&Groups.emplace_back());
  Group &New = *Spares.back();
  Spares.pop_back();
  std::swap(New.Trace, Trace);
  New.InTail = Added >= Needs.Groups - Tail;
  unsigned DieIndex = Added++ % Shape.Dies;
  Dies[DieIndex].Waiting.push_back(&New);
  ++Waiting;
  startGroups(DieIndex);
  // With a work-group in reserve for each unit, a fast die need not wait for a
  // slow one.
  while (Waiting > Shape.units())
    advance(Events.pop());
}

bool Replay::hasRoom(const ComputeUnit &Unit, const Group &New) const {
  // Hardware favours a unit's oldest waves, so its work-groups end one by one,
  // and the tail spreads over the chip. Here they end together, and the first
  // unit to get there must not take it all.
  if (New.InTail && Unit.TailGroups * Shape.units() >= Tail)
    return false;
  return Unit.Groups < Needs.GroupsByLds &&
         std::popcount(Unit.UsedSlots) + New.Trace.size() <=
             SimdsPerUnit * Needs.WavesPerSimd;
}

/// The die's units take turns. Each is made at its first use.
Replay::ComputeUnit *Replay::findRoom(unsigned DieIndex, const Group &New) {
  Die &Own = Dies[DieIndex];
  for (unsigned Tries = 0; Tries < Shape.UnitsPerDie; ++Tries) {
    unsigned Place = Own.NextUnit;
    Own.NextUnit = Place + 1 == Shape.UnitsPerDie ? 0 : Place + 1;
    std::unique_ptr<ComputeUnit> &Unit = Own.Units[Place];
    if (!Unit) {
      unsigned Index = DieIndex * Shape.UnitsPerDie + Place;
      Unit.reset(
          new ComputeUnit{{Shape, Memory, DieIndex, Contents.Code[Index / 2]},
                          Index,
                          DieIndex});
    }
    if (hasRoom(*Unit, New))
      return Unit.get();
  }
  return nullptr;
}

void Replay::startGroups(unsigned DieIndex) {
  Die &Own = Dies[DieIndex];
  while (!Own.IsFull && !Own.Waiting.empty()) {
    Group &Next = *Own.Waiting.front();
    ComputeUnit *Unit = findRoom(DieIndex, Next);
    Own.IsFull = !Unit;
    if (!Unit)
      return;
    Own.Waiting.pop_front();
    --Waiting;
    start(Next, *Unit);
  }
}

void Replay::start(Group &New, ComputeUnit &Unit) {
  Die &Own = Dies[Unit.Die];
  const Speeds &Speed = *Shape.Timing;
  double Chosen = Own.Dispatcher.reserve(Events.now(), Speed.GroupInterval);
  Pipe &Engine = Own.Engines[Unit.Index % Shape.EnginesPerDie];
  ++Unit.Groups;
  Unit.TailGroups += New.InTail;
  New.Running = New.Trace.size();
  New.AtBarrier = 0;
  New.Waves.resize(New.Running);
  for (unsigned Index = 0; Index < New.Running; ++Index) {
    ResidentWave &W = New.Waves[Index];
    do
      W.Home = &Unit.Simds[Unit.NextSimd++ % SimdsPerUnit];
    while (W.Home->Waves == Needs.WavesPerSimd);
    ++W.Home->Waves;
    W.Slot = std::countr_one(Unit.UsedSlots);
    Unit.UsedSlots |= 1U << W.Slot;
    W.Time = Engine.reserve(Chosen, WaveInterval) + Speed.WaveStart;
    W.Trace = &New.Trace[Index];
    W.Next = W.Trace->Steps.data();
    W.End = W.Next + W.Trace->Steps.size();
    W.NextRequest = W.Trace->Requests.data();
    W.StepsLeft = W.Trace->Length;
    W.Owner = &New;
    W.Unit = &Unit;
    W.AtBarrier = false;
    W.Scalars.clear();
    W.Vectors.clear();
    Events.push(W);
  }
}

/// Issues the action of a wave's step, and gives the time when it can go on.
double Replay::act(ResidentWave &W, double Now) {
  const Step &What = *W.Next;
  ComputeUnit &Unit = *W.Unit;
  const Request *Requests = W.NextRequest;
  W.NextRequest += What.Requests;
  switch (What.Does) {
  case Action::Load:
  case Action::Store:
  case Action::Atomic: {
    uint32_t WaveLines = Needs.ScratchBytes * 64 / LineBytes;
    uint32_t Base = ScratchStart / LineBytes +
                    (W.Slot * Shape.units() + Unit.Index) * WaveLines;
    auto [Accepted, Done] =
        Unit.Caches.access(Now, What, Requests, What.InScratch ? Base : 0);
    // The counter has only so many bits.
    Accepted = std::max(Accepted, W.Vectors.whenAtMost(Step::AnyVector));
    W.Vectors.add(Done);
    return Accepted;
  }
  case Action::ScalarLoad:
    W.Scalars.add(Unit.Caches.loadScalars(Now, What, *Requests));
    return Now;
  case Action::Lds: {
    double Start = Unit.Lds.reserve(Now, What.PipeCycles);
    W.Scalars.add(Start + What.PipeCycles + LdsLatency);
    return std::max(Now, Start - LdsQueueCycles);
  }
  default:
    return Now;
  }
}

/// Runs the rest of a wave's step, and queues the wave for the next.
void Replay::compute(ResidentWave &W, double From) {
  const Step &Run = *W.Next++;
  double Now = W.Time;
  From = std::max(From, W.Unit->Caches.fetchCode(Now, Run.Code));
  if (Run.ValuCycles)
    From = std::max(From, W.Home->Valu.reserve(Now, Run.ValuCycles));
  if (Run.SaluCycles)
    From = std::max(From, W.Home->Salu.reserve(Now, Run.SaluCycles));

  if (W.Next == W.End) {
    W.Next = W.Trace->Steps.data();
    W.NextRequest = W.Trace->Requests.data();
  }
  // A wave keeps its slot until its stores are done.
  bool Ends = !--W.StepsLeft;
  W.Time = std::max({From + Run.Cycles,
                     W.Vectors.whenAtMost(Ends ? 0 : W.Next->VectorLeft),
                     W.Scalars.whenAtMost(Ends ? 0 : W.Next->ScalarLeft)});
  Events.push(W);
}

void Replay::openBarrier(Group &Owner, double Now) {
  if (!Owner.AtBarrier || Owner.AtBarrier < Owner.Running)
    return;
  Owner.AtBarrier = 0;
  for (ResidentWave &W : Owner.Waves)
    if (std::exchange(W.AtBarrier, false)) {
      W.Time = Now;
      compute(W, Now + BarrierCycles);
    }
}

void Replay::retire(ResidentWave &W) {
  Group &Owner = *W.Owner;
  ComputeUnit &Unit = *W.Unit;
  End = std::max(End, W.Time);
  --W.Home->Waves;
  Unit.UsedSlots &= ~(1U << W.Slot);
  if (--Owner.Running) {
    openBarrier(Owner, W.Time);
  } else {
    --Unit.Groups;
    Unit.TailGroups -= Owner.InTail;
    Spares.push_back(&Owner);
  }
  // Only this unit can have gained room, so a full die looks there first.
  Die &Own = Dies[Unit.Die];
  if (Own.IsFull && hasRoom(Unit, *Own.Waiting.front())) {
    Own.IsFull = false;
    Own.NextUnit = Unit.Index % Shape.UnitsPerDie;
    startGroups(Unit.Die);
  }
}

/// Thousands of waves take turns, so the host's caches hold none of them.
void Replay::prefetch() const {
  if (const ResidentWave *Far = Events.peek(3)) {
    __builtin_prefetch(Far);
    __builtin_prefetch(&Far->Scalars);
    __builtin_prefetch(&Far->Vectors);
  }
  if (const ResidentWave *Near = Events.peek(1)) {
    __builtin_prefetch(Near->Next);
    __builtin_prefetch(Near->NextRequest);
    __builtin_prefetch(Near->Home);
  }
}

void Replay::advance(ResidentWave &W) {
  prefetch();
  if (!W.StepsLeft)
    return retire(W);
  if (W.Next->Does != Action::Barrier)
    return compute(W, act(W, W.Time));
  W.AtBarrier = true;
  ++W.Owner->AtBarrier;
  openBarrier(*W.Owner, W.Time);
}

double Replay::finish(Estimate &Result) {
  while (!Events.empty())
    advance(Events.pop());
  End = Memory.release(End);
  Memory.report(Result);
  for (const Die &Each : Dies) {
    Result.noteLoad(Resource::Dispatch, Each.Dispatcher.busyCycles());
    for (const Pipe &Engine : Each.Engines)
      Result.noteLoad(Resource::Dispatch, Engine.busyCycles());
    for (const std::unique_ptr<ComputeUnit> &Unit : Each.Units) {
      if (!Unit)
        continue;
      Result.L1Bytes += Unit->Caches.bytes();
      Result.noteLoad(Resource::L1, Unit->Caches.busyCycles());
      Result.noteLoad(Resource::Lds, Unit->Lds.busyCycles());
      for (const Simd &Part : Unit->Simds) {
        Result.noteLoad(Resource::Valu, Part.Valu.busyCycles());
        Result.noteLoad(Resource::Salu, Part.Salu.busyCycles());
      }
    }
  }
  return End;
}
