#include "sim/time/MemorySystem.h"
#include <bit>
#include <utility>

using namespace sim;

static unsigned bytesOf(unsigned Sectors) {
  return std::popcount(Sectors) * SectorBytes;
}

CacheContents::CacheContents(const Chip &Shape)
    : Speed(*Shape.Timing),
      L2s(Shape.Dies, std::vector<L2Set>(Shape.L2KiB * 1024 / LineBytes / 16)),
      InfinityCache(Shape.InfinityCacheMiB * 256 / 16), LastWrites(1 << 20),
      Written(Shape.Dies),
      Code(Shape.units() / 2, std::vector<uint32_t>(Shape.InstructionCacheKiB *
                                                    1024 / FetchBytes)) {}

/// A set for \p Tag such that any aligned range fills all sets evenly, and
/// strides of a power of two spread out too.
static uint32_t evenIndex(uint32_t Tag, uint32_t Sets) {
  return (Tag ^ scramble(Tag >> std::countr_zero(Sets))) & (Sets - 1);
}

template <typename Set>
static Set &setFor(std::vector<Set> &Sets, uint32_t Tag, bool Scatters) {
  return Sets[Scatters ? scramble(Tag) & (Sets.size() - 1)
                       : evenIndex(Tag, Sets.size())];
}

CacheContents::L2Set &CacheContents::l2Set(unsigned Die, uint32_t Line) {
  return setFor(L2s[Die], Line, Speed.ScattersL2);
}

bool CacheContents::visitInfinityCache(uint32_t Line) {
  if (InfinityCache.empty())
    return false;
  uint32_t Page = Line / 32, Bit = 1U << Line % 32;
  InfinitySet &Set = setFor(InfinityCache, Page, Speed.ScattersInfinityCache);
  uint32_t *Lines = Set.find(Page);
  if (!Lines)
    *(Lines = &Set.replace(Page)) = 0;
  Set.touch(*Lines);
  return std::exchange(*Lines, *Lines | Bit) & Bit;
}

void CacheContents::overwrite(uint32_t Line) {
  lastWrite(Line) = Launches + 1;
  visitInfinityCache(Line);
}

MemorySystem::MemorySystem(const Chip &Shape, CacheContents &Contents)
    : Shape(Shape), Speed(*Shape.Timing), Contents(Contents),
      Launch(++Contents.Launches), L2Cost(costOf(Speed.L2, Shape.Dies)),
      FabricCost(costOf(Speed.Fabric, Shape.Dies)),
      HbmCost(costOf(Speed.Hbm, 1)),
      Dies(Shape.Dies, {std::vector<Pipe>(Shape.L2Channels), {}, {}, {}}) {}

MemorySystem::Cost MemorySystem::costOf(const Bandwidth &Path,
                                        unsigned Parts) const {
  if (!Path.ReadGBs)
    return {};
  double GHz = Shape.MHz / 1e3;
  return {Parts * GHz / Path.ReadGBs, Parts * GHz / Path.WriteGBs};
}

/// The time when a hit in the L2 would be done.
double MemorySystem::reachL2(const Departure &From, Request What,
                             double Cycles) {
  Die &Own = Dies[From.Die];
  // Channels take turns every 256 bytes, and each moves a line a cycle.
  Pipe &Channel = Own.Channels[evenIndex(What.Line / 2, Shape.L2Channels)];
  double Delay = std::max(Own.Port.delay(From.Now, Cycles, Speed.L2.Queueing),
                          Channel.reserve(From.Now, 1) - From.Now);
  return std::max(From.At, From.Now + Delay) + Speed.L2Latency -
         Speed.L1Latency;
}

/// Moves a victim's dirty sectors out, and gives the cycles that they wait.
double MemorySystem::writeBack(const Departure &From, uint32_t Line,
                               L2Line &Victim) {
  unsigned Bytes = bytesOf(Victim.Dirty);
  Victim.Dirty = 0;
  FabricBytes += Bytes;
  Die &Own = Dies[From.Die];
  double Delay =
      std::max(Own.Fabric.delay(From.Now, Bytes * FabricCost.Read, 0),
               Own.FabricWrites.delay(From.Now, Bytes * FabricCost.Write,
                                      Speed.Fabric.Queueing));
  // A line that is new to the Infinity Cache pays now for leaving it later.
  if (Contents.visitInfinityCache(Line))
    return Delay;
  HbmBytes += Bytes;
  HbmWrites.reserve(From.Now, Bytes * HbmCost.Write);
  return std::max(Delay, Hbm.delay(From.Now, Bytes * HbmCost.Write, 0));
}

/// The cycles that a miss in the L2 takes longer than a hit.
double MemorySystem::fetch(const Departure &From, uint32_t Line,
                           unsigned Bytes) {
  FabricBytes += Bytes;
  double Delay = Dies[From.Die].Fabric.delay(From.Now, Bytes * FabricCost.Read,
                                             Speed.Fabric.Queueing);
  if (Contents.visitInfinityCache(Line))
    return Delay + Speed.InfinityCacheLatency - Speed.L2Latency;
  HbmBytes += Bytes;
  Delay += Hbm.delay(From.Now, Bytes * HbmCost.Read, Speed.Hbm.Queueing) +
           Speed.Turnaround * HbmWrites.load(From.Now);
  return Delay + Speed.HbmLatency - Speed.L2Latency;
}

/// Finds a line in the L2, or makes room for it, which may take \p Delay.
MemorySystem::L2Line &MemorySystem::lineFor(const Departure &From,
                                            uint32_t Line, bool Streams,
                                            double &Delay) {
  CacheContents::L2Set &Set = Contents.l2Set(From.Die, Line);
  L2Line *Found = Set.find(Line);
  if (!Found) {
    Found = &Set.oldest();
    uint32_t Evicted = std::exchange(Set.tagOf(*Found), Line);
    if (Found->Dirty)
      Delay = writeBack(From, Evicted, *Found);
    *Found = {0, Launch, 0, 0, Found->IsListed};
  } else if (Found->Launch != Launch) {
    if (int16_t(Contents.lastWrite(Line) - Found->Launch) > 0)
      Found->Valid = Found->Dirty;
    Found->Launch = Launch;
    Found->Ready = 0;
  }
  if (!Streams)
    Set.touch(*Found);
  return *Found;
}

void MemorySystem::prefetch(unsigned Die, uint32_t Line) const {
  Contents.l2Set(Die, Line).prefetch();
}

double MemorySystem::read(const Departure &From, Request What, bool Streams) {
  unsigned Bytes = bytesOf(What.Sectors);
  L2Bytes += Bytes;
  double Done = reachL2(From, What, Bytes * L2Cost.Read), Delay = 0;
  L2Line &Line = lineFor(From, What.Line, Streams, Delay);
  if (What.Sectors & ~Line.Valid) {
    Line.Valid |= What.Sectors;
    Line.Ready = Done + std::max(Delay, fetch(From, What.Line, Bytes));
  }
  return std::max<double>(Done, Line.Ready);
}

double MemorySystem::write(const Departure &From, Request What, bool Streams) {
  // A write travels in pieces of 64 bytes.
  unsigned Bytes = 64 * (bool(What.Sectors & 3) + bool(What.Sectors & 12));
  L2Bytes += Bytes;
  double Done = reachL2(From, What, Bytes * L2Cost.Write), Delay = 0;
  L2Line &Line = lineFor(From, What.Line, Streams, Delay);
  Line.Valid |= What.Sectors;
  Line.Dirty |= What.Sectors;
  Contents.lastWrite(What.Line) = Launch;
  if (Shape.Dies > 1 && !std::exchange(Line.IsListed, true))
    Contents.Written[From.Die].emplace_back(
        &Contents.l2Set(From.Die, What.Line), &Line);
  return Done + Delay + Speed.StoreDelay;
}

double MemorySystem::update(const Departure &From, Request What,
                            unsigned Rounds) {
  constexpr unsigned AtomicPipes = 4096;
  double Done;
  if (Shape.Dies == 1) {
    Done = read(From, What);
    write(From, What, false);
  } else {
    // Several L2s have no common point before the fabric.
    unsigned Bytes = bytesOf(What.Sectors);
    L2Bytes += Bytes;
    Contents.lastWrite(What.Line) = Launch + 1;
    Done = reachL2(From, What, Bytes * L2Cost.Write) +
           fetch(From, What.Line, Bytes);
  }
  Atomics.resize(AtomicPipes);
  Pipe &Turns = Atomics[evenIndex(What.Line, AtomicPipes)];
  Turns.reserve(From.Now, Rounds * Speed.AtomicInterval);
  return Done + Turns.freeAt() - From.Now;
}

double MemorySystem::release(double Now) {
  // An L2 also cleans lines while the fabric is idle, which hides this much.
  constexpr double Hidden = 0.5;
  for (unsigned Index = 0; Index < Shape.Dies; ++Index) {
    for (auto [Set, Line] : Contents.Written[Index]) {
      Line->IsListed = false;
      if (Line->Dirty)
        writeBack({Index, Now, Now}, Set->tagOf(*Line), *Line);
    }
    Contents.Written[Index].clear();
  }
  auto DoneBy = [&](const Pipe &Path) {
    return std::max(Path.busyCycles(), std::lerp(Path.freeAt(), Now, Hidden));
  };
  double Done = std::max(Now, DoneBy(Hbm));
  for (const Die &Each : Dies)
    Done = std::max({Done, DoneBy(Each.Fabric), DoneBy(Each.FabricWrites)});
  return Done;
}

void MemorySystem::report(Estimate &Result) const {
  Result.L2Bytes = L2Bytes;
  Result.InfinityCacheBytes = Shape.InfinityCacheMiB ? FabricBytes : 0;
  Result.HbmBytes = HbmBytes;
  for (const Die &Each : Dies) {
    Result.noteLoad(Resource::L2, Each.Port.busyCycles());
    for (const Pipe &Channel : Each.Channels)
      Result.noteLoad(Resource::L2, Channel.busyCycles());
    Result.noteLoad(Resource::InfinityCache, Each.Fabric.busyCycles());
    Result.noteLoad(Resource::InfinityCache, Each.FabricWrites.busyCycles());
  }
  Result.noteLoad(Resource::Hbm, Hbm.busyCycles());
  for (const Pipe &Turns : Atomics)
    Result.noteLoad(Resource::Atomics, Turns.busyCycles());
}
