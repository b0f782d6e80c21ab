// Memory at an address of the caller's choice, which pointers in restored data
// depend on.

#ifndef HONE_RUNTIME_HSA_FIXEDMEMORY_H
#define HONE_RUNTIME_HSA_FIXEDMEMORY_H

#include "runtime/hsa/Device.h"
#include "llvm/ADT/FunctionExtras.h"

namespace hone::hsa {

class FixedMemory {
public:
  /// Claims whole pages at \p Address, or anywhere; null if any of them is in
  /// use. Do this before HSA starts, since it maps a great deal.
  static std::unique_ptr<FixedMemory> claim(std::optional<uint64_t> Address,
                                            uint64_t Size);
  FixedMemory(const FixedMemory &) = delete;
  ~FixedMemory();

  /// Puts memory of this kind behind the addresses, for \p Gpu to access.
  llvm::Error back(const Device &Gpu, MemoryKind Kind);

  uint64_t hostAddress() const { return toAddress(Start); }
  /// Where the GPU sees the memory. A driver without shared virtual memory
  /// gives host memory a second address.
  uint64_t gpuAddress() const { return toAddress(Alias); }

private:
  FixedMemory(void *Start, uint64_t Size)
      : Start(Start), Alias(Start), Size(Size) {}
  llvm::Error backOnDevice(const Device &Gpu, hsa_amd_memory_pool_t Pool);
  llvm::Error backOnHost(const Device &Gpu, MemoryKind Kind);

  void *Start, *Alias;
  uint64_t Size;
  /// Undoes each step so far, last first.
  llvm::SmallVector<llvm::unique_function<void()>, 3> Undo;
};

} // namespace hone::hsa

#endif
