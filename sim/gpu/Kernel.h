// A loaded kernel: its descriptor, its name and its decoded code.

#ifndef HONE_SIM_GPU_KERNEL_H
#define HONE_SIM_GPU_KERNEL_H

#include "sim/gpu/Gpu.h"
#include "sim/isa/Program.h"
#include "llvm/Support/AMDHSAKernelDescriptor.h"

namespace sim {

class Kernel {
public:
  /// The name of ROCr's own copy and fill shaders, which are bare code.
  static constexpr const char *Unnamed = "<runtime>";

  /// The kernel whose descriptor is at \p Address, read at its first use.
  static std::shared_ptr<Kernel> get(Gpu &Device, uint64_t Address);

  Kernel(const Gpu &Device, uint64_t Address);

  /// How many words of the arguments arrive in scalar registers.
  unsigned preloadedWords() const;
  /// The vector and accumulation registers that each lane is given.
  unsigned allocatedVgprs() const;
  /// How many waves a SIMD has slots and registers for.
  unsigned wavesPerSimd() const;

  const llvm::amdhsa::kernel_descriptor_t Descriptor;
  Program Code;
  const uint64_t Entry;
  const uint64_t CodeBytes; ///< Without the functions that it calls.

private:
  RegisterLimits registerLimits() const;
};

} // namespace sim

#endif
