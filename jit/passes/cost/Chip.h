// What the cost model takes a GPU to be like. Rates are for one compute unit
// and one cycle, in which terms the supported GPUs differ little. The figures
// are rounded from AMD's manuals and the measurements of RRZE-HPC/gpu-benches.

#ifndef HONE_JIT_PASSES_COST_CHIP_H
#define HONE_JIT_PASSES_COST_CHIP_H

#include "jit/passes/KernelView.h"

namespace hone {

struct Chip {
  static constexpr uint64_t LineBytes = 128, WidestAccess = 16;
  static constexpr double CyclesPerInstruction = 4;
  static constexpr double MemoryBytesPerCycle = 8;
  /// In cycles.
  static constexpr double LdsLatency = 64, CacheLatency = 200,
                          MemoryLatency = 700, AtomicInterval = 8,
                          Launch = 3000;
  static constexpr double L2BytesPerUnit = 96 << 10;

  double Units;
  /// Each die has its own L2, and consecutive blocks go to the dies in turn.
  uint32_t Dies = 1;
  double L1Bytes = 16 << 10, L2BytesPerCycle = 27;
  /// The cycles that a compute unit waits for each new wave, and block.
  double WaveInterval = 60, BlockInterval = 400;

  double unitsPerDie() const { return Units / Dies; }

  explicit Chip(const KernelView &K)
      : Units(std::max(K.Spec.ComputeUnits, 1U)) {
    if (!K.has("+gfx940-insts"))
      return;
    // An MI300's die has 38 compute units, and an MI350's has 32.
    for (uint32_t OnOneDie : {32, 38})
      if (K.Spec.ComputeUnits && K.Spec.ComputeUnits % OnOneDie == 0)
        Dies = K.Spec.ComputeUnits / OnOneDie;
    L1Bytes = 32 << 10;
    L2BytesPerCycle = 43;
    WaveInterval = BlockInterval = 41;
  }
};

} // namespace hone

#endif
