// What the queues and dispatches of one simulated GPU share.

#ifndef HONE_SIM_GPU_GPU_H
#define HONE_SIM_GPU_GPU_H

#include "sim/Options.h"
#include "sim/gpu/PageTable.h"
#include "sim/gpu/ScalarCache.h"
#include "sim/time/TimeModel.h"
#include <cmath>
#include <functional>
#include <memory>
#include <unordered_map>

namespace sim {

class Kernel;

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
  /// Only a whole chip has one.
  std::unique_ptr<TimeModel> Model = nullptr;
  /// The latest time that a kernel can have read. Kernels read counted cycles,
  /// which run ahead of an estimated Clock.
  uint64_t KernelClock = 0;
  /// Decoded code, by the address of its descriptor: the instruction cache.
  std::unordered_map<uint64_t, std::shared_ptr<Kernel>> Kernels = {};
  ScalarCache Scalars = {};

  void spend(double Microseconds) { Clock += std::llround(1e3 * Microseconds); }
};

} // namespace sim

#endif
