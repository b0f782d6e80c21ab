// Asks HSA's loader for the code objects that HIP has loaded: unbundled,
// decompressed, and right for the device.

#ifndef HONE_RUNTIME_HIP_CODE_LOADEDOBJECTS_H
#define HONE_RUNTIME_HIP_CODE_LOADEDOBJECTS_H

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <vector>

namespace hone {

struct LoadedObject {
  uint64_t Executable = 0, Agent = 0, LoadDelta = 0;
  /// The memory that it was loaded from, which its owner may have freed.
  llvm::StringRef Storage;

  /// Whether Storage is a part of this uncompressed fat binary.
  bool isPartOf(const void *Bundle) const;
};

/// HIP must be initialized for all of these.
llvm::DenseSet<uint64_t> loadedExecutables();
/// Those that define \p Kernel, or all if it is empty, but for \p Except.
std::vector<LoadedObject> loadedObjects(
    llvm::StringRef Kernel = "",
    const llvm::DenseSet<uint64_t> &Except = llvm::DenseSet<uint64_t>());
bool areOnSeveralAgents(llvm::ArrayRef<LoadedObject> Objects);
/// The one that holds a device variable, given its shadow on the host; or 0.
uint64_t executableOfVariable(const void *Shadow, int Device);
/// The agent of a HIP device, or 0. It costs a page of device memory.
uint64_t agentOfDevice(int Device);
/// Reads the variables of a loaded object, whose addresses HIP may not know.
llvm::Error readLoadedMemory(uint64_t Address,
                             llvm::MutableArrayRef<uint8_t> Out);

} // namespace hone

#endif
