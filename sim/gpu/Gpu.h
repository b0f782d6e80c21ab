// What the queues and dispatches of one simulated GPU share.

#ifndef HONE_SIM_GPU_GPU_H
#define HONE_SIM_GPU_GPU_H

#include "sim/Options.h"
#include "sim/gpu/PageTable.h"
#include "sim/gpu/ScalarCache.h"
#include <functional>
#include <memory>
#include <unordered_map>

namespace sim {

class Kernel;

constexpr unsigned ComputeUnits = 8;

/// What a dispatch may know of the process around it.
struct Surroundings {
  /// Whether an address is in a GPU's own memory, and not in the host's.
  std::function<bool(uint64_t Address)> IsGpuMemory;
  /// The host threads that wait for a GPU to finish something.
  std::atomic<unsigned> WaitingThreads = 0;
  /// The turns so far in which a queue of any GPU had work.
  uint64_t BusyTurns = 0;
};

/// Used by the engine's thread alone.
struct Gpu {
  unsigned Index;
  const Options &Settings;
  const PageTable &Pages;
  const Surroundings &Outside;
  /// Raises the interrupt of s_sendmsg.
  std::function<void(uint8_t PartialEventId)> CallHost;
  /// Moves only when the GPU works, so a program's timings are repeatable.
  uint64_t Clock;
  /// Decoded code, by the address of its descriptor: the instruction cache.
  std::unordered_map<uint64_t, std::shared_ptr<Kernel>> Kernels = {};
  ScalarCache Scalars = {};
};

} // namespace sim

#endif
