// Loads variants through HIP's module API, which keeps stream order and fills
// in the hidden arguments.

#ifndef HONE_RUNTIME_HIP_CODE_MODULELOADER_H
#define HONE_RUNTIME_HIP_CODE_MODULELOADER_H

#include "jit/session/Session.h"
#include <mutex>

namespace hone {

class ModuleLoader : public DeviceLoader {
public:
  llvm::Expected<std::unique_ptr<Loaded>> load(unsigned Device,
                                               llvm::StringRef Object,
                                               llvm::StringRef Kernel) override;

  /// Keeps variants from being loaded or unloaded meanwhile.
  std::unique_lock<std::recursive_mutex> pause() {
    return std::unique_lock(Lock);
  }

private:
  class Module;
  std::recursive_mutex Lock;
};

} // namespace hone

#endif
