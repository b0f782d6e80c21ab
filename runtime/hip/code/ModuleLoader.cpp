#include "runtime/hip/code/ModuleLoader.h"
#include "jit/model/Support.h"
#include "runtime/hip/Hip.h"

using namespace llvm;

namespace hone {

/// Unloaded only after the application has unloaded the original, and so is in
/// flight only if that would have been.
class ModuleLoader::Module : public DeviceLoader::Loaded {
public:
  Module(ModuleLoader &Owner, unsigned Device, StringRef Object)
      : Owner(Owner), Device(Device), Bytes(Object) {}

  ~Module() override {
    auto Paused = Owner.pause();
    DeviceScope Scope(Device);
    if (Handle)
      std::ignore = hip().hipModuleUnload(Handle);
  }

  Error load(StringRef Kernel) {
    auto Paused = Owner.pause();
    DeviceScope Scope(Device);
    HONE_TRY(checkHip(hip().hipModuleLoadData(&Handle, Bytes.data()),
                      "hipModuleLoadData"));
    return checkHip(
        hip().hipModuleGetFunction(&Function, Handle, Kernel.str().c_str()),
        "hipModuleGetFunction");
  }

  uint64_t handle() const override { return uintptr_t(Function); }

private:
  ModuleLoader &Owner;
  unsigned Device;
  std::string Bytes; ///< Debuggers and profilers read it from here.
  hipModule_t Handle = nullptr;
  hipFunction_t Function = nullptr;
};

Expected<std::unique_ptr<DeviceLoader::Loaded>>
ModuleLoader::load(unsigned Device, StringRef Object, StringRef Kernel) {
  auto New = std::make_unique<Module>(*this, Device, Object);
  HONE_TRY(New->load(Kernel));
  return New;
}

} // namespace hone
