// How many waves of a kernel a GPU holds at once.

#ifndef HONE_JIT_MODEL_OCCUPANCY_H
#define HONE_JIT_MODEL_OCCUPANCY_H

#include "jit/model/CodeObject.h"

namespace hone {

/// The limits of one compute unit (on Radeon, one workgroup processor).
struct GpuLimits {
  static constexpr uint32_t UnitsPerCu = 4;

  uint32_t WaveSize;
  uint32_t MaxWaves;    ///< For each execution unit (SIMD).
  uint32_t Vgprs;       ///< Shared by the waves of an execution unit.
  uint32_t VgprGranule; ///< Registers are allocated in groups of this many.
  uint32_t Sgprs;       ///< Like Vgprs; 0 where each wave has its own.
  uint32_t LdsBytes;    ///< Shared by the blocks of a compute unit.
  uint32_t MaxBlockLdsBytes;
  uint32_t LdsBanks = 32; ///< Of four bytes each.

  static GpuLimits of(llvm::StringRef Processor, uint32_t WaveSize);

  /// The waves for which an execution unit has slots and registers.
  uint32_t wavesFor(const Resources &Used) const;

  /// Waves for each execution unit; 0 if not even one block fits.
  double occupancy(const Resources &Used, uint32_t BlockSize,
                   uint32_t DynamicLds) const;
};

} // namespace hone

#endif
