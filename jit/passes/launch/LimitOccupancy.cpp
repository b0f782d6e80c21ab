// When each thread walks a row of its own, a wave uses 64 cache lines at a time
// and comes back to each. With all waves resident, those lines outgrow the
// caches and are fetched again on every visit. Fewer waves are then faster.
//
// Legality: the kernel cannot poll, so no block needs another to be resident.

#include "jit/passes/Passes.h"
#include "jit/passes/cost/Choice.h"
#include "jit/passes/cost/TimeModel.h"

using namespace llvm;

namespace hone {

PreservedAnalyses limitOccupancy(KernelView &K) {
  constexpr double RequiredShare = 0.85;
  if (!K.launch().blockSize() || !K.Spec.ComputeUnits || K.Info.MayPoll ||
      K.Spec.Choices.WavesPerUnit)
    return PreservedAnalyses::all();
  TimeModel Model(K);
  LaunchPlan Plan = Model.currentPlan();
  TimeEstimate Now = Model.estimate(Plan);
  if (!is_contained({Resource::L2, Resource::Memory}, Now.bound()))
    return PreservedAnalyses::all();
  double Least = Now.cycles();
  uint32_t Best = 0;
  for (uint32_t Waves : {4, 2}) {
    Plan.MaxWaves = Waves;
    if (Waves * GpuLimits::UnitsPerCu * K.Limits.WaveSize < Plan.blockSize())
      break;
    if (double Cycles = Model.estimate(Plan).cycles(); Cycles < Least) {
      Least = Cycles;
      Best = Waves;
    }
  }
  if (!Best ||
      !isWorthwhile(K, "limit-occupancy", Least / Now.cycles(), RequiredShare))
    return PreservedAnalyses::all();
  K.Kernel.addFnAttr(WavesAttribute, formatv("1,{0}", Best).str());
  K.report().noteApplied(
      "limit-occupancy",
      formatv("with {0} waves on each SIMD, their lines stay in the caches",
              Best));
  return keptBranches(true);
}

} // namespace hone
