// The HIP functions by which device code arrives and leaves.

#include "jit/model/Support.h"
#include "runtime/hip/Runtime.h"
#include "runtime/hip/code/Rtc.h"
#include "runtime/hip/code/SpacedPath.h"
#include "runtime/hip/launch/LaunchRecorder.h"

using namespace hone;
using namespace llvm;

namespace {

/// What clang hands to __hipRegisterFatBinary.
struct FatBinaryWrapper {
  uint32_t Magic, Version;
  const void *Bundle;
};

/// The code object that a load has added. HIP may have added its own as well,
/// and another thread one of the application's.
Expected<LoadedObject> findNewObject(DenseSet<uint64_t> Older,
                                     const void *Image) {
  for (const LoadedObject &Own :
       loadedObjects("__amd_rocclr_copyBuffer", Older))
    Older.insert(Own.Executable);
  auto New = loadedObjects("", Older);
  for (const LoadedObject &One : New)
    if (New.size() == 1 || One.Storage.data() == Image || One.isPartOf(Image))
      return One;
  return failure("its code object could not be told from others");
}

hipError_t loadModule(hipModule_t *Module, const void *Image,
                      function_ref<hipError_t()> Load,
                      StringRef WhyPlain = "") {
  hideSpacedPath(Image);
  Runtime *Hone = Runtime::active();
  int Device;
  if (!Hone || hip().hipGetDevice(&Device) != hipSuccess)
    return Load();
  auto Paused = Hone->Modules.pause();
  DenseSet<uint64_t> Older = loadedExecutables();
  hipError_t Status = Load();
  if (Status != hipSuccess)
    return Status;
  auto Code = std::make_shared<DeviceCode>(
      Device, findNewObject(std::move(Older), Image), WhyPlain);
  // The application may free the image as soon as this returns.
  consumeError(Code->read().takeError());
  if (Hone->Recording)
    Hone->Recording->keep(Code);
  Hone->Kernels.addModule(*Module, std::move(Code));
  return Status;
}

/// As loadModule, for an image that may be hipRTC's. That is rebuilt in any
/// mode, so that the mode changes no bit.
hipError_t loadImage(hipModule_t *Module, const void *Image,
                     function_ref<hipError_t(const void *)> Load) {
  RtcCode Rtc = rebuildRtcCode(Image);
  if (const void *Own = Rtc.Rebuilt.data();
      !Rtc.Rebuilt.empty() &&
      succeeded(loadModule(Module, Own, [&] { return Load(Own); })))
    return hipSuccess;
  return loadModule(Module, Image, [&] { return Load(Image); }, Rtc.WhyPlain);
}

} // namespace

extern "C" {

void **__hipRegisterFatBinary(const void *Wrapper) {
  const void *Bundle = static_cast<const FatBinaryWrapper *>(Wrapper)->Bundle;
  hideSpacedPath(Bundle);
  void **Binary = hip().__hipRegisterFatBinary(Wrapper);
  if (Runtime *Hone = Runtime::active(); Hone && Binary)
    Hone->Kernels.addFatBinary(Binary, Bundle);
  return Binary;
}

void __hipRegisterFunction(void **Binary, const void *Stub, char *Function,
                           const char *Symbol, unsigned ThreadLimit,
                           uint3 *Thread, uint3 *Block, dim3 *BlockSize,
                           dim3 *GridSize, int *WaveSize) {
  hip().__hipRegisterFunction(Binary, Stub, Function, Symbol, ThreadLimit,
                              Thread, Block, BlockSize, GridSize, WaveSize);
  if (Runtime *Hone = Runtime::active())
    Hone->Kernels.addStub(Binary, Stub, Symbol);
}

void __hipRegisterVar(void **Binary, void *Shadow, char *HostName, char *Symbol,
                      int IsExternal, size_t Bytes, int IsConstant,
                      int IsGlobal) {
  hip().__hipRegisterVar(Binary, Shadow, HostName, Symbol, IsExternal, Bytes,
                         IsConstant, IsGlobal);
  if (Runtime *Hone = Runtime::active())
    Hone->Kernels.addVariable(Binary, Shadow, IsConstant ? Symbol : nullptr);
}

void __hipUnregisterFatBinary(void **Binary) {
  Runtime::Removed Kernels;
  if (Runtime *Hone = Runtime::active())
    Kernels = Hone->retire(Binary);
  hip().__hipUnregisterFatBinary(Binary);
}

hipError_t hipGetFuncBySymbol(hipFunction_t *Function, const void *Stub) {
  hipError_t Status = hip().hipGetFuncBySymbol(Function, Stub);
  if (Runtime *Hone = Runtime::active(); Hone && Status == hipSuccess)
    Hone->Kernels.addStubFunction(Stub, *Function,
                                  Hone->Gpus.deviceOf(nullptr));
  return Status;
}

hipError_t hipModuleLoad(hipModule_t *Module, const char *Path) {
  return loadModule(Module, nullptr,
                    [&] { return hip().hipModuleLoad(Module, Path); });
}

hipError_t hipModuleLoadData(hipModule_t *Module, const void *Image) {
  return loadImage(Module, Image, [&](const void *Chosen) {
    return hip().hipModuleLoadData(Module, Chosen);
  });
}

hipError_t hipModuleLoadDataEx(hipModule_t *Module, const void *Image,
                               unsigned Count, hipJitOption *Options,
                               void **Values) {
  return loadImage(Module, Image, [&](const void *Chosen) {
    return hip().hipModuleLoadDataEx(Module, Chosen, Count, Options, Values);
  });
}

hipError_t hipModuleLoadFatBinary(hipModule_t *Module, const void *Image) {
  return loadModule(Module, Image, [&] {
    return hip().hipModuleLoadFatBinary(Module, Image);
  });
}

hipError_t hipModuleGetFunction(hipFunction_t *Function, hipModule_t Module,
                                const char *Symbol) {
  hipError_t Status = hip().hipModuleGetFunction(Function, Module, Symbol);
  if (Runtime *Hone = Runtime::active(); Hone && Status == hipSuccess)
    Hone->Kernels.addModuleFunction(Module, *Function, Symbol);
  return Status;
}

hipError_t hipModuleUnload(hipModule_t Module) {
  Runtime::Removed Kernels;
  if (Runtime *Hone = Runtime::active())
    Kernels = Hone->retire(Module);
  return hip().hipModuleUnload(Module);
}

} // extern "C"
