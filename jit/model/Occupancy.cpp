#include "jit/model/Occupancy.h"

using namespace llvm;

namespace hone {

// The figures follow AMDGPUBaseInfo.cpp in LLVM, whose header is not installed.
// comgr's table of ISAs knows no wave sizes, and asking it would load all of
// LLVM into the hone command.
GpuLimits GpuLimits::of(StringRef Processor, uint32_t WaveSize) {
  constexpr uint32_t K = 1024;
  GpuLimits Limits{.WaveSize = WaveSize,
                   .MaxWaves = 10,
                   .Vgprs = 256,
                   .VgprGranule = 4,
                   .Sgprs = 800,
                   .LdsBytes = 64 * K,
                   .MaxBlockLdsBytes = 64 * K};
  // From MI200 on, the accumulation registers are part of the one file.
  if (Processor == "gfx90a" || Processor.starts_with("gfx94") ||
      Processor == "gfx9-4-generic" || Processor == "gfx950") {
    Limits.MaxWaves = 8;
    Limits.Vgprs = 512;
    Limits.VgprGranule = 8;
  }
  if (Processor == "gfx950") {
    Limits.LdsBytes = Limits.MaxBlockLdsBytes = 160 * K;
    Limits.LdsBanks = 64;
  }
  // On Radeon, a wave of 32 takes half as much of the file for each register.
  if (Processor.starts_with("gfx1")) {
    bool HasLargeFile = is_contained<StringRef>(
        {"gfx1100", "gfx1101", "gfx1151", "gfx1200", "gfx1201"}, Processor);
    uint32_t Scale = WaveSize == 32 ? 2 : 1;
    Limits.MaxWaves = 16;
    Limits.Vgprs = (HasLargeFile ? 768 : 512) * Scale;
    Limits.VgprGranule = (HasLargeFile ? 12 : 8) * Scale;
    Limits.Sgprs = 0;
    Limits.LdsBytes = 128 * K;
  }
  return Limits;
}

uint32_t GpuLimits::wavesFor(const Resources &Used) const {
  constexpr uint32_t SgprGranule = 16;
  uint32_t Waves = std::min<uint32_t>(
      MaxWaves, Vgprs / alignTo(std::max(Used.Vgprs, 1U), VgprGranule));
  if (!Sgprs || !Used.Sgprs)
    return Waves;
  return std::min<uint32_t>(Waves, Sgprs / alignTo(Used.Sgprs, SgprGranule));
}

double GpuLimits::occupancy(const Resources &Used, uint32_t BlockSize,
                            uint32_t DynamicLds) const {
  uint64_t Lds = uint64_t(Used.LdsBytes) + DynamicLds;
  if (Lds > MaxBlockLdsBytes)
    return 0;
  uint64_t BlockWaves = divideCeil(BlockSize, WaveSize);
  uint64_t Blocks = wavesFor(Used) * UnitsPerCu / BlockWaves;
  if (Lds)
    Blocks = std::min(Blocks, LdsBytes / Lds);
  return double(Blocks * BlockWaves) / UnitsPerCu;
}

} // namespace hone
