#include "runtime/core/fusion/FusionCost.h"
#include <cmath>

using namespace llvm;

namespace hone {
namespace {

/// The time for which a compute unit waits for each new wave.
constexpr double WaveDispatchTime = 0.015;

/// Whether one kernel can hold all of \p Group. Adds up what they use.
bool fitsOneKernel(const PlannedGroup &Group,
                   ArrayRef<FusionCandidate> Sequence, Resources &Used) {
  constexpr uint32_t MaxParts = 16, MaxInstructions = 4000, MaxLds = 32 << 10;
  // HIP takes 4 KiB of arguments, with the hidden ones.
  constexpr uint32_t MaxArgumentBytes = 3584;
  uint64_t Parts = 0, Instructions = 0, Bytes = 0, Flags = 0, Blocks = 0;
  const void *Variables = nullptr;
  auto Agrees = [](auto &Common, auto Own) {
    Common = Common ? Common : Own;
    return !Own || Own == Common;
  };
  for (const PlannedChain &Chain : Group.Chains) {
    Blocks += volumeOf(Chain.Shape.Grid);
    for (const PlannedChain::Member &One : Chain.Members) {
      const Footprint &Does = *Sequence[One.Number].Launch.Does;
      if (!Agrees(Flags, Does.Flags) ||
          !Agrees(Variables, Sequence[One.Number].Variables))
        return false;
      ++Parts;
      Instructions += Does.Instructions;
      Bytes += alignTo(explicitBytes(Does.Code.Arguments),
                       Fusion::ArgumentAlignment);
      Used = combined(Used, Does.Code.Used);
    }
  }
  // Chains side by side are numbered in x, where a launch has 2^32 threads.
  return Parts == 1 || (Parts <= MaxParts && Instructions <= MaxInstructions &&
                        Bytes <= MaxArgumentBytes && Used.LdsBytes <= MaxLds &&
                        (Group.Chains.size() == 1 || Blocks < 1 << 20));
}

/// \p Slots is the number of waves that a compute unit holds.
double timeOfPart(const Footprint &Does, uint32_t Chunk, const Geometry &Shape,
                  double Slots, const FusionTarget &Target) {
  auto Blocks = double(volumeOf(Shape.Grid)),
       Threads = double(volumeOf(Shape.Block));
  double Steps = 1, Working = Threads, Share = 1;
  if (Chunk) {
    double Rounds = std::ceil(Does.Code.BusyThreads / (Blocks * Chunk));
    Steps = Rounds * std::ceil(Chunk / Threads);
    Working = std::min<double>(Chunk, Threads);
    Share = Rounds * double(alignTo(Chunk, Does.WaveSize)) /
            double(alignTo(volumeOf(Does.Code.Shape.Block), Does.WaveSize));
  }
  double OnOneUnit = std::ceil(Blocks / Target.ComputeUnits);
  double Resident =
      std::max(1.0, std::floor(Slots / std::ceil(Working / Does.WaveSize)));
  return std::max({Does.WaveTime * Steps * std::max(1.0, OnOneUnit / Resident),
                   Does.BlockTime * Share * OnOneUnit, Does.MemoryTime});
}

} // namespace

double timeOf(const PlannedGroup &Group, ArrayRef<FusionCandidate> Sequence,
              const FusionTarget &Target) {
  Resources Used;
  if (!fitsOneKernel(Group, Sequence, Used))
    return HUGE_VAL;
  uint64_t Threads = 1, Blocks = 0;
  for (const PlannedChain &Chain : Group.Chains) {
    Threads = std::max(Threads, volumeOf(Chain.Shape.Block));
    Blocks += volumeOf(Chain.Shape.Grid);
  }
  // All parts have the occupancy of the one that needs most registers.
  double Slots =
      Target.Limits.occupancy(Used, Threads, 0) * GpuLimits::UnitsPerCu;
  if (Slots == 0)
    return HUGE_VAL;

  double Longest = 0, Shared = 0;
  for (const PlannedChain &Chain : Group.Chains) {
    double Time = 0;
    for (const PlannedChain::Member &One : Chain.Members)
      Time += timeOfPart(*Sequence[One.Number].Launch.Does, One.Place.Chunk,
                         Chain.Shape, Slots, Target);
    Longest = std::max(Longest, Time);
    Shared += Time * std::min(1.0, double(volumeOf(Chain.Shape.Grid)) /
                                       Target.ComputeUnits);
  }
  double Waves = double(Blocks * divideCeil(Threads, Target.Limits.WaveSize));
  return std::max(
      {Longest, Shared, WaveDispatchTime * Waves / Target.ComputeUnits});
}

bool isHeavy(const Footprint &Launch, uint32_t ComputeUnits) {
  constexpr double Heavy = 16;
  double OnOneUnit =
      std::ceil(double(volumeOf(Launch.Code.Shape.Grid)) / ComputeUnits);
  return std::max({Launch.WaveTime, Launch.BlockTime * OnOneUnit,
                   Launch.MemoryTime}) > Heavy;
}

} // namespace hone
