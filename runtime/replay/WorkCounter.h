// The host's side of the Counters that a counting variant fills in.

#ifndef HONE_RUNTIME_REPLAY_WORKCOUNTER_H
#define HONE_RUNTIME_REPLAY_WORKCOUNTER_H

#include "runtime/core/Allocations.h"
#include "runtime/hsa/Device.h"
#include "runtime/replay/Roofline.h"

namespace hone {

class WorkCounter {
public:
  /// Sets up counters, all at 0, that watch the device addresses in \p Ranges.
  static llvm::Expected<WorkCounter> create(hsa::Device &Gpu,
                                            llvm::ArrayRef<Allocation> Ranges);

  uint64_t address() const { return hsa::toAddress(Memory.get()); }
  llvm::Expected<LaunchWork> read() const;

private:
  explicit WorkCounter(hsa::Device &Gpu) : Gpu(&Gpu) {}

  hsa::Device *Gpu;
  hsa::PoolMemory Memory;
  uint32_t Sets = 1;
};

} // namespace hone

#endif
