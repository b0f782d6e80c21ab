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

/// Used by the engine's thread alone.
struct Gpu {
  unsigned Index;
  const Options &Settings;
  const PageTable &Pages;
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
