// The driver's allocations. GPU memory is host memory at the same address;
// the page table says which GPU may touch it.

#ifndef HONE_SIM_DRIVER_MEMORY_H
#define HONE_SIM_DRIVER_MEMORY_H

#include "sim/Options.h"
#include "sim/gpu/PageTable.h"
#include <linux/kfd_ioctl.h>
#include <mutex>
#include <unordered_map>

namespace sim {

/// The arguments of AMDKFD_IOC_EXPORT_DMABUF, which Linux 6.1's headers lack.
struct ExportArguments {
  uint64_t Handle;
  uint32_t Flags, Descriptor;
};

/// Safe to use from any thread. An int result is 0 or an errno value.
class Memory {
public:
  explicit Memory(PageTable &Pages) : Pages(Pages) {}

  int allocate(kfd_ioctl_alloc_memory_of_gpu_args &Arguments);
  int free(uint64_t Handle);
  /// Maps an allocation to some GPUs, or unmaps it: the arguments are alike.
  int setMapped(kfd_ioctl_map_memory_to_gpu_args &Arguments, bool Mapped);
  int exportBuffer(ExportArguments &Arguments);
  /// Sets or gets attributes of registered or managed host memory.
  int sharedVirtualMemory(kfd_ioctl_svm_args &Arguments);

  /// Null if there is no such allocation.
  void *address(uint64_t Handle);
  bool isGpuMemory(uint64_t Address);
  uint64_t available(unsigned Gpu);

private:
  struct Allocation {
    uint64_t Address, Size;
    uint32_t Flags;
    unsigned Gpu;
    int Descriptor = -1; ///< Holds the pages of a buffer with no address.
  };

  PageTable &Pages;
  std::mutex Mutex;
  std::unordered_map<uint64_t, Allocation> Allocations;
  uint64_t LastHandle = 0;
  uint64_t Used[MaxGpus] = {};
};

} // namespace sim

#endif
