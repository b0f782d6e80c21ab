#include "sim/time/UnitCaches.h"
#include "sim/time/AddressMap.h"
#include <bit>

using namespace sim;

namespace {

/// A chain of pointers spends this much of a chip's latencies in the L1's
/// pipeline, which the replay counts by itself.
constexpr double CountedApart = 16;
/// How far the waves can run ahead of the L1.
constexpr double QueueCycles = 64;
constexpr double ScalarLatency = 40;

bool isUpperHalf(Request Where) { return !(Where.Sectors & 3); }

/// The 64 bytes that \p Where starts in, as a number and as sectors.
uint32_t halfLine(Request Where) { return 2 * Where.Line + isUpperHalf(Where); }
unsigned halfSectors(Request Where) { return isUpperHalf(Where) ? 12 : 3; }

} // namespace

/// The time when the page of \p Line is translated.
double UnitCaches::translate(double At, uint32_t Line) {
  uint32_t Page = Line / (HugePageBytes / LineBytes);
  Entry &Known = Pages[Page % std::size(Pages)];
  if (Known.Tag != Page)
    Known = {Page, float(At + Speed.TlbMiss)};
  return std::max<double>(At, Known.Ready);
}

/// The port to the L2 passes one request a cycle.
Departure UnitCaches::depart(double Now, double At, uint32_t Line) {
  return {Die, Now, translate(Port.reserve(At, 1), Line)};
}

uint32_t UnitCaches::tagOf(Request Where) const {
  return Shape.L1LineBytes == LineBytes ? Where.Line : halfLine(Where);
}

bool UnitCaches::holds(Request Where, uint32_t Base) {
  Where.Line += Base;
  uint32_t Tag = tagOf(Where);
  return Sets[Tag % std::size(Sets)].find(Tag);
}

/// Looks one line up at time \p At, which a stall moves on.
double UnitCaches::load(double Now, double &At, const Step &What,
                        Request Where) {
  uint32_t Tag = tagOf(Where);
  auto &Set = Sets[Tag % std::size(Sets)];
  float *Ready = Set.find(Tag);
  if (!Ready || What.SkipsL1) {
    if (!Ready)
      Ready = &Set.replace(Tag);
    // A miss needs a line to land in, and waits if that one's own is under way.
    At = std::max<double>(At, *Ready);
    Where.Sectors = Shape.L1LineBytes == LineBytes ? 15 : halfSectors(Where);
    *Ready = Memory.read(depart(Now, At, Where.Line), Where, What.Streams);
  }
  Set.touch(*Ready);
  return *Ready;
}

UnitCaches::Progress UnitCaches::access(double Now, const Step &What,
                                        const Request *Requests,
                                        uint32_t Base) {
  double Start = Tags.reserve(Now, What.PipeCycles), At = Start, Done = Start;
  std::span All(Requests, What.Requests);
  // If the first line misses, the others probably do too.
  if (!All.empty() && (What.Does != Action::Load || !holds(All[0], Base)))
    for (Request Where : All)
      Memory.prefetch(Die, Where.Line + Base);
  for (Request Where : All) {
    Where.Line += Base;
    Bytes += std::popcount(unsigned(Where.Sectors)) * SectorBytes;
    if (What.Does == Action::Load) {
      Done = std::max(Done, load(Now, At, What, Where));
      continue;
    }
    // Stores and atomics go through to the L2.
    Departure From = depart(Now, At, Where.Line);
    Done = std::max(Done, What.Does == Action::Store
                              ? Memory.write(From, Where, What.Streams)
                              : Memory.update(From, Where, What.Rounds));
  }
  Tags.stallUntil(At);
  // Data returns in the order of the loads, so a hit waits for earlier misses.
  if (What.Does == Action::Load)
    Done = Returns.reserve(Done, 0);
  return {std::max(Now, Start - QueueCycles),
          std::max(Done, Start + What.PipeCycles - CountedApart) +
              Speed.L1Latency};
}

double UnitCaches::loadScalars(double Now, const Step &What, Request Where) {
  double Start = ScalarPort.reserve(Now, What.PipeCycles);
  uint32_t Tag = halfLine(Where);
  Entry &Line = Scalars[Tag % std::size(Scalars)];
  if (Line.Tag != Tag)
    Line = {Tag, float(Memory.read({Die, Now, Start}, Where) + Speed.L1Latency -
                       ScalarLatency - CountedApart)};
  return std::max<double>(Start, Line.Ready) + ScalarLatency;
}

double UnitCaches::missCode(double Now, uint32_t Block) {
  Code[Block & (Code.size() - 1)] = Block;
  double Done = Now;
  for (uint32_t Line : {2 * Block, 2 * Block + 1})
    Done = std::max(Done, Memory.read({Die, Now, Now}, {15, Line}));
  return Done + Speed.L1Latency - CountedApart;
}
