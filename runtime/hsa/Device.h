// One GPU as HSA presents it: its agent, its memory pools and its copy engine.

#ifndef HONE_RUNTIME_HSA_DEVICE_H
#define HONE_RUNTIME_HSA_DEVICE_H

#include "runtime/hsa/DeviceInfo.h"
#include "runtime/hsa/Handle.h"
#include <map>

namespace hone::hsa {

/// Must outlive everything that was made with it. Not thread-safe.
class Device {
public:
  /// Starts HSA and opens the GPU that HIP would give this index.
  static llvm::Expected<std::unique_ptr<Device>> open(unsigned Index);

  const DeviceInfo &info() const { return Info; }
  hsa_agent_t agent() const { return Gpu; }
  /// The size of the largest cache.
  uint64_t cacheBytes() const { return CacheBytes; }

  llvm::Expected<hsa_amd_memory_pool_t> pool(MemoryKind Kind) const;
  /// Memory that the GPU may access. It is aligned to a page.
  llvm::Expected<PoolMemory> allocate(MemoryKind Kind, uint64_t Size) const;

  /// Copies between the GPU's memory and any of the host's, and waits.
  llvm::Error write(uint64_t Address, llvm::ArrayRef<uint8_t> Bytes);
  llvm::Error read(uint64_t Address, llvm::MutableArrayRef<uint8_t> Bytes);
  /// Like write, but with no staging: \p Source must come from allocate.
  llvm::Error writePinned(uint64_t Address, const void *Source, uint64_t Size);
  /// Fills whole words of memory from allocate with zeros, and waits.
  llvm::Error clear(uint64_t Address, uint64_t Size) const;

  /// Waits for \p Done to reach 0. Fails once the GPU has reported a fault,
  /// after which it is of no more use to this process.
  static llvm::Error wait(hsa_signal_t Done);
  /// Makes every wait fail. Thread-safe.
  static void reportFault(std::string Message);

private:
  static constexpr uint64_t StagingBytes = 1 << 20;

  /// Ends this use of HSA, after the members below it are gone.
  struct Session {
    ~Session() { hsa_shut_down(); }
  };

  Device() = default;
  llvm::Error findAgents(unsigned Index);
  llvm::Error findPools(hsa_agent_t Owner);
  llvm::Error describe();
  llvm::Error copy(void *To, hsa_agent_t ToAgent, const void *From,
                   hsa_agent_t FromAgent, uint64_t Size);

  Session Runtime;
  hsa_agent_t Gpu{}, Cpu{};
  DeviceInfo Info;
  uint64_t CacheBytes = 0;
  std::map<MemoryKind, hsa_amd_memory_pool_t> Pools;
  PoolMemory Staging;
  Signal Copied;
};

} // namespace hone::hsa

#endif
