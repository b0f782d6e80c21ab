// The direct loader: a code object on a GPU, without HIP.

#ifndef HONE_RUNTIME_HSA_LOADEDKERNEL_H
#define HONE_RUNTIME_HSA_LOADEDKERNEL_H

#include "jit/model/CodeObject.h"
#include "runtime/hsa/Device.h"

namespace hone::hsa {

/// One kernel, with the code object that holds it.
class LoadedKernel {
public:
  /// Loads \p Object, whose bytes must outlive the result.
  static llvm::Expected<LoadedKernel>
  load(const Device &Gpu, const CodeObject &Object, llvm::StringRef Name);

  const KernelMetadata &metadata() const { return Metadata; }
  /// The device address of the kernel's descriptor.
  uint64_t descriptor() const { return Descriptor; }
  /// Turns an address in the code object into one on the device.
  uint64_t loadDelta() const { return LoadDelta; }

private:
  KernelMetadata Metadata;
  uint64_t Descriptor = 0, LoadDelta = 0;
  Owned<hsa_code_object_reader_t, hsa_code_object_reader_destroy> Reader;
  Owned<hsa_executable_t, hsa_executable_destroy> Executable;
};

} // namespace hone::hsa

#endif
