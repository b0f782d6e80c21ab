// A kernel that calls printf posts a packet to the host and spins until it is
// answered. HIP has a thread for that; this answers with no effect, so that
// such a kernel finishes.

#ifndef HONE_RUNTIME_HSA_HOSTCALLS_H
#define HONE_RUNTIME_HSA_HOSTCALLS_H

#include "runtime/hsa/Device.h"

namespace hone::hsa {

class HostCalls {
public:
  static llvm::Expected<HostCalls> create(const Device &Gpu);

  /// The value of the argument "hidden_hostcall_buffer".
  uint64_t address() const { return toAddress(Memory.get()); }

  /// Releases the waves that wait for an answer. Fails if one wants more than
  /// printing, such as memory.
  llvm::Error answer();

private:
  PoolMemory Memory;
  Signal Doorbell;
};

} // namespace hone::hsa

#endif
