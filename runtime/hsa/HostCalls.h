// A kernel that calls printf posts a packet to the host and spins until it is
// answered. This answers with no effect, so that such a kernel finishes.

#ifndef HONE_RUNTIME_HSA_HOSTCALLS_H
#define HONE_RUNTIME_HSA_HOSTCALLS_H

#include "runtime/hsa/Device.h"
#include <atomic>
#include <thread>

namespace hone::hsa {

class HostCalls {
public:
  static llvm::Expected<std::unique_ptr<HostCalls>> create(const Device &Gpu);
  ~HostCalls();

  /// The value of the argument "hidden_hostcall_buffer".
  uint64_t address() const { return toAddress(Memory.get()); }

private:
  HostCalls() = default;
  /// Releases the waves that wait for an answer. One that wants more than
  /// printing, such as memory, is reported as a fault.
  void answer();
  void listen();

  PoolMemory Memory;
  Signal Doorbell;
  std::atomic<bool> IsStopping = false;
  std::thread Listener;
};

} // namespace hone::hsa

#endif
