// The machine as the kernel driver describes it in sysfs. Node 0 is the host,
// and the GPUs follow.

#ifndef HONE_SIM_DRIVER_TOPOLOGY_H
#define HONE_SIM_DRIVER_TOPOLOGY_H

#include "sim/Options.h"
#include <cstdint>
#include <map>

namespace sim {

constexpr uint64_t GpuMemoryBytes = uint64_t(16) << 30;

/// The driver's number for a GPU, and back.
constexpr uint32_t gpuId(unsigned Index) { return 1000 + Index; }
constexpr unsigned gpuIndex(uint32_t Id) { return Id - gpuId(0); }

/// The contents of each file, by its path in the topology folder.
using Topology = std::map<std::string, std::string>;
Topology describeMachine(const Options &Settings);

} // namespace sim

#endif
