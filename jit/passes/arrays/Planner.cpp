#include "jit/passes/arrays/Planner.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/cost/Likelihood.h"
#include <cmath>

using namespace llvm;

namespace hone {

/// What a kernel is taken to need besides its arrays, and the most it can name.
static constexpr uint32_t OtherVgprs = 32, AddressableVgprs = 256;

/// Whether the array is small enough to leave scratch whatever the occupancy.
static bool isSmall(const PrivateArray &Array) {
  constexpr int64_t MaxElements = 32;
  int64_t Element = 1, Stride = Array.Size;
  for (const ArrayAccess &Access : Array.Accesses) {
    if (Access.IsPlain)
      Element = std::max(Element, Access.Size);
    if (!Access.At.isConstant())
      Stride = std::min(Stride, Access.At.Step);
  }
  if (Stride < Array.Size)
    Element = std::max(Element, Stride);
  else if (!Array.isPlain())
    Element = std::max<int64_t>(Element, 4);
  return Array.Size <= (MaxElements + Array.Strays) * Element;
}

ArrayPlanner::ArrayPlanner(KernelView &K)
    : K(K), Threads(mostThreads(K.launch()).value_or(MaxBlockThreads)),
      UsefulWaves(K.Limits.MaxWaves) {
  Used.Vgprs = OtherVgprs;
  Used.LdsBytes = staticLdsBytes(*K.Kernel.getParent());
  for (BasicBlock &Block : K.Kernel)
    Work += tripsAround(Block, K) * Block.size();

  double Blocks = 1;
  for (Bounds Side : K.launch().Grid)
    Blocks *= Side.Max;
  if (K.Spec.ComputeUnits)
    UsefulWaves = std::ceil(Blocks / K.Spec.ComputeUnits) *
                  divideCeil(Threads, K.Limits.WaveSize) /
                  GpuLimits::UnitsPerCu;

  const Dim3 &Merged = K.launch().Merged.Threads;
  OriginalWaves =
      K.Limits.occupancy(
          K.Original,
          mostThreads({K.Spec.Grid, K.Spec.Block}).value_or(MaxBlockThreads),
          K.Spec.DynamicLds.Min) /
      (Merged[0] * Merged[1] * Merged[2]);
}

Urgency ArrayPlanner::urgency(const PrivateArray &Array) {
  double Accesses = 0;
  for (const ArrayAccess &Access : Array.Accesses)
    Accesses += Access.Weight;
  return {isSmall(Array) && Array.isPerLane(), Accesses / (Array.Size + 1)};
}

double ArrayPlanner::occupancyWith(const Price &Extra) const {
  Resources Total = Used;
  Total.Vgprs += Extra.Vgprs;
  Total.LdsBytes += Extra.LdsBytes;
  return K.Limits.occupancy(Total, Threads, K.Spec.DynamicLds.Min);
}

bool ArrayPlanner::fits(const Price &Extra) const {
  if (!Extra.Vgprs && !Extra.LdsBytes)
    return true;
  if (Used.Vgprs + Extra.Vgprs > AddressableVgprs ||
      (Extra.LdsBytes &&
       Used.LdsBytes + Extra.LdsBytes + K.Spec.DynamicLds.Max >
           K.Limits.MaxBlockLdsBytes))
    return false;
  double Waves = occupancyWith(Extra);
  if (K.Info.MayPoll && (Waves < OriginalWaves ||
                         (Extra.LdsBytes && Used.LdsBytes + Extra.LdsBytes >
                                                K.Original.LdsBytes)))
    return false;
  return Waves > 0 && Waves >= K.Spec.Choices.WavesPerUnit.value_or(0);
}

/// Fewer waves hide less latency, but not in proportion: they also share the
/// execution unit with fewer others.
double ArrayPlanner::scoreOf(const Storage &Way) const {
  double Waves = std::min(UsefulWaves, occupancyWith(Way.Cost));
  return (Work + Way.Cost.Instructions + Way.Cost.Delay) /
         std::sqrt(std::max(Waves, 0.25));
}

static bool isScratch(const Storage &Way) {
  return Way.Place == Placement::Scratch;
}

/// Removes the ways that \p IsBad names, unless that leaves none.
static void avoid(Offers &Ways, function_ref<bool(const Storage &)> IsBad) {
  auto Test = [&](const std::unique_ptr<Storage> &Way) { return IsBad(*Way); };
  if (!all_of(Ways, Test))
    erase_if(Ways, Test);
}

void ArrayPlanner::applyRules(const PrivateArray &Array, Offers &Ways,
                              bool WasInRegisters) const {
  // Occupancy may only be spent on scratch accesses.
  if (WasInRegisters)
    return avoid(Ways, [&](const Storage &Way) {
      return Way.Cost.LdsBytes && occupancyWith(Way.Cost) < OriginalWaves;
    });
  // Scratch is offered last, and always fits.
  double InScratch = Ways.back()->Cost.Instructions;
  if (isSmall(Array) && !Array.isPerLane())
    avoid(Ways, isScratch);
  avoid(Ways, [&](const Storage &Way) {
    return Way.Place == Placement::Registers &&
           Way.Cost.Instructions > InScratch;
  });
  if (isSmall(Array))
    return avoid(Ways, isScratch);
  // Loops walk such an array in order. Once unrolled, they move 16 bytes of
  // scratch memory with one instruction, and half as many of LDS.
  if (!Array.isPerLane())
    avoid(Ways, [](const Storage &Way) { return Way.Place == Placement::Lds; });
}

std::string ArrayPlanner::whyScratch(const PrivateArray &Array) const {
  Offers Lds;
  offerLds(Array, K, Lds);
  if (Lds.empty())
    return "LDS needs a known block size";
  const Price &Cost = Lds.front()->Cost;
  if (!fits(Cost) && K.Info.MayPoll)
    return "the blocks may wait for each other, so as many must stay resident";
  if (!fits(Cost))
    return formatv("it would take {0} bytes of LDS, which do not fit",
                   Cost.LdsBytes);
  if (!Array.isPerLane())
    return "wave-wide index; in LDS it would take more instructions";
  return formatv("in LDS it would cut occupancy from {0:f1} to {1:f1} waves",
                 occupancyWith({}), occupancyWith(Cost));
}

ArrayChoice ArrayPlanner::place(const PrivateArray &Array, Placement Wish,
                                bool WasInRegisters) {
  Offers Ways;
  offerRegisters(Array, Ways);
  offerTable(Array, Ways);
  offerLds(Array, K, Ways);
  offerScratch(Array, Ways);
  erase_if(Ways, [&](auto &Way) { return !fits(Way->Cost); });
  if (WasInRegisters)
    avoid(Ways, isScratch);
  bool IsGranted = any_of(Ways, [&](auto &Way) { return Way->Place == Wish; });
  if (IsGranted)
    avoid(Ways, [&](const Storage &Way) { return Way.Place != Wish; });
  else
    applyRules(Array, Ways, WasInRegisters);

  ArrayChoice Choice;
  Choice.Home = std::move(*min_element(
      Ways, [&](auto &A, auto &B) { return scoreOf(*A) < scoreOf(*B); }));
  const Storage &Home = *Choice.Home;
  if (IsGranted)
    Choice.Reason = "chosen by tuning";
  else if (Home.Place == Placement::Scratch)
    Choice.Reason = whyScratch(Array);
  else if (all_of(Array.Accesses, [](auto &A) { return A.At.isConstant(); }) &&
           Array.isPlain())
    Choice.Reason = "every index is a constant";
  else
    Choice.Reason =
        formatv("{0} index; {1}", Array.isPerLane() ? "per-lane" : "wave-wide",
                Home.Layout);
  if (Wish != Placement::Automatic && !IsGranted)
    Choice.Reason += "; the tuned place cannot hold it";
  Used.Vgprs += Home.Cost.Vgprs;
  Used.LdsBytes += alignTo(Home.Cost.LdsBytes, 16);
  return Choice;
}

} // namespace hone
