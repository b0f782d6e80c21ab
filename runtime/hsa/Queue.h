// An AQL queue of our own, on which kernels are run and timed.

#ifndef HONE_RUNTIME_HSA_QUEUE_H
#define HONE_RUNTIME_HSA_QUEUE_H

#include "jit/model/Specialization.h"
#include "runtime/hsa/HostCalls.h"
#include "runtime/hsa/LoadedKernel.h"

namespace hone::hsa {

/// A launch that is ready to run any number of times.
struct Dispatch {
  hsa_kernel_dispatch_packet_t Packet{};
  PoolMemory Arguments;
};

class Queue {
public:
  static llvm::Expected<Queue> create(Device &Gpu);

  /// Lays out the explicit \p Arguments, with the hidden ones as HIP sets them.
  /// A kernel whose stack has no known size gets \p StackBytes for each thread.
  llvm::Expected<Dispatch> prepare(const LoadedKernel &Kernel,
                                   const Geometry &Shape,
                                   llvm::ArrayRef<uint8_t> Arguments,
                                   uint32_t StackBytes);

  /// Runs \p Launch and returns the nanoseconds between its timestamps. It sees
  /// all earlier writes by the host, and the host sees its results.
  llvm::Expected<double> run(const Dispatch &Launch);

  /// Displaces whatever the GPU's caches hold.
  llvm::Error evictCaches();

private:
  explicit Queue(Device &Gpu) : Gpu(&Gpu) {}
  llvm::Expected<uint64_t> hiddenValue(llvm::StringRef Kind,
                                       const Geometry &Shape);
  template <typename Packet> void submit(const Packet &Contents);

  Device *Gpu;
  std::unique_ptr<HostCalls> Calls;
  PoolMemory Ballast;
  Signal Finished, Flushed;
  Owned<hsa_queue_t *, hsa_queue_destroy> Ring;
  double NanosecondsPerTick = 0;
};

} // namespace hone::hsa

#endif
