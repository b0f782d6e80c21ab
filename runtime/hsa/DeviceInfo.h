// Descriptions of a GPU and of its memory, for code that does not link HSA.

#ifndef HONE_RUNTIME_HSA_DEVICEINFO_H
#define HONE_RUNTIME_HSA_DEVICEINFO_H

#include "jit/model/Json.h"

namespace hone {

struct DeviceInfo {
  std::string Name;   ///< Such as "AMD Instinct MI300X".
  std::string Target; ///< Such as "gfx942:sramecc+:xnack-".
  /// As HIP counts them, since variants and tuning results are made for that
  /// number. On Radeon it is half of HSA's.
  uint32_t ComputeUnits = 0;

  std::string describe() const {
    return llvm::formatv("{0} ({1}, {2} CUs)", Name, Target, ComputeUnits);
  }

  bool operator==(const DeviceInfo &) const = default;
  static void members(auto &Self, auto &&Visit) {
    Visit("name", Self.Name);
    Visit("target", Self.Target);
    Visit("compute_units", Self.ComputeUnits);
  }
};

/// Where memory lies and how it is cached.
enum class MemoryKind : uint8_t {
  Device,
  DeviceFine,
  DeviceUncached,
  Host,
  HostCoarse,
  Managed,
  /// Part of a loaded code object.
  Variables,
};
inline auto enumNames(MemoryKind) {
  return std::array{"device",      "device-fine", "device-uncached", "host",
                    "host-coarse", "managed",     "variables"};
}

/// Whether the CPU can read and write such memory directly.
inline bool isOnHost(MemoryKind Kind) {
  return Kind == MemoryKind::Host || Kind == MemoryKind::HostCoarse ||
         Kind == MemoryKind::Managed;
}

} // namespace hone

#endif
