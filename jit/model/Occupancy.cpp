#include "jit/model/Occupancy.h"

using namespace llvm;

namespace hone {

// The figures follow AMDGPUBaseInfo.cpp in LLVM, whose header is not installed.
GpuLimits GpuLimits::of(StringRef Processor, uint32_t WaveSize) {
  constexpr uint32_t K = 1024;
  if (Processor == "gfx950")
    return {WaveSize, 8, 512, 8, 160 * K, 160 * K, 64};
  if (Processor == "gfx90a" || Processor.starts_with("gfx94") ||
      Processor == "gfx9-4-generic")
    return {WaveSize, 8, 512, 8, 64 * K, 64 * K};
  if (!Processor.starts_with("gfx1"))
    return {WaveSize, 10, 256, 4, 64 * K, 64 * K};
  bool HasLargeFile = is_contained<StringRef>(
      {"gfx1100", "gfx1101", "gfx1151", "gfx1200", "gfx1201"}, Processor);
  uint32_t Scale = WaveSize == 32 ? 2 : 1;
  if (HasLargeFile)
    return {WaveSize, 16, 768 * Scale, 12 * Scale, 128 * K, 64 * K};
  return {WaveSize, 16, 512 * Scale, 8 * Scale, 128 * K, 64 * K};
}

double GpuLimits::occupancy(const Resources &Used, uint32_t BlockSize,
                            uint32_t DynamicLds) const {
  uint64_t Lds = uint64_t(Used.LdsBytes) + DynamicLds;
  if (Lds > MaxBlockLdsBytes)
    return 0;
  uint64_t BlockWaves = divideCeil(BlockSize, WaveSize);
  uint64_t Waves = std::min<uint64_t>(
      MaxWaves, Vgprs / alignTo(std::max(Used.Vgprs, 1U), VgprGranule));
  uint64_t Blocks = Waves * UnitsPerCu / BlockWaves;
  if (Lds)
    Blocks = std::min(Blocks, LdsBytes / Lds);
  return double(Blocks * BlockWaves) / UnitsPerCu;
}

} // namespace hone
