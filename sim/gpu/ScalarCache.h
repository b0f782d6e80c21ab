// The cache behind s_load. No store updates it, so code that wrongly takes
// memory for constant reads old values, as it may on hardware.

#ifndef HONE_SIM_GPU_SCALARCACHE_H
#define HONE_SIM_GPU_SCALARCACHE_H

#include <array>
#include <cstdint>
#include <cstring>

namespace sim {

/// 16 KiB, direct-mapped, and shared by all of a GPU's compute units.
class ScalarCache {
public:
  /// The word at \p Address, which must be aligned and mapped.
  uint32_t read(uint64_t Address) {
    uint64_t Start = Address & -LineBytes;
    size_t Line = Start / LineBytes % Lines;
    if (Starts[Line] != Start) {
      Starts[Line] = Start;
      memcpy(Words[Line], reinterpret_cast<const void *>(Start), LineBytes);
    }
    return Words[Line][Address % LineBytes / 4];
  }

  void invalidate() { Starts = {}; }

private:
  static constexpr uint64_t LineBytes = 64, Lines = 256;

  std::array<uint64_t, Lines> Starts = {};
  uint32_t Words[Lines][LineBytes / 4] = {};
};

} // namespace sim

#endif
