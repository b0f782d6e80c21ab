// HIP's launch functions. Each describes its launch for the one shared path.

#include "runtime/hip/launch/Launch.h"

using namespace hone;

namespace {

/// For the functions that count threads, not blocks.
Launch launchByThreads(hipFunction_t Function, dim3 Threads, dim3 Block,
                       size_t Lds, hipStream_t Stream, void **Pointers,
                       void **Extra, hipEvent_t Start, hipEvent_t Stop,
                       uint32_t Flags) {
  Launch Call{Function,
              HandleKind::Function,
              geometryOf(Threads, Block, Lds),
              Stream,
              Pointers,
              Extra,
              false,
              Flags,
              Start,
              Stop};
  for (auto [Count, Size] : llvm::zip(Call.Shape.Grid, Call.Shape.Block)) {
    if (!Size || Count % Size)
      Call.Obstacle = "its grid ended in partial blocks";
    else
      Count /= Size;
  }
  return Call;
}

void countMultiDevice(const void *Handle, HandleKind Kind, hipStream_t Stream) {
  tryLaunch({.Handle = Handle,
             .Kind = Kind,
             .Stream = Stream,
             .Obstacle = "it was launched on several devices in one call"});
}

hipError_t countMultiDevice(hipError_t Status, hipLaunchParams *List,
                            int Count) {
  for (int I = 0; Status == hipSuccess && I < Count; ++I)
    countMultiDevice(List[I].func, HandleKind::HostStub, List[I].stream);
  return Status;
}

#if HONE_HIP_HAS_LAUNCH_CONFIG
Launch withAttributes(Launch Call, const hipLaunchAttribute *Attributes,
                      unsigned Count) {
  if (Count == 1 && Attributes && !Call.Extra &&
      Attributes->id == hipLaunchAttributeCooperative &&
      Attributes->val.cooperative)
    Call.IsCooperative = true;
  else if (Count)
    Call.Obstacle = "it was launched with attributes";
  return Call;
}
#endif

} // namespace

extern "C" {

hipError_t hipLaunchKernel(const void *Stub, dim3 Grid, dim3 Block,
                           void **Pointers, size_t Lds, hipStream_t Stream) {
  if (auto Status = tryLaunch({Stub, HandleKind::HostStub,
                               geometryOf(Grid, Block, Lds), Stream, Pointers}))
    return *Status;
  return hip().hipLaunchKernel(Stub, Grid, Block, Pointers, Lds, Stream);
}

hipError_t hipLaunchKernel_spt(const void *Stub, dim3 Grid, dim3 Block,
                               void **Pointers, size_t Lds,
                               hipStream_t Stream) {
  if (auto Status =
          tryLaunch({Stub, HandleKind::HostStub, geometryOf(Grid, Block, Lds),
                     perThread(Stream), Pointers}))
    return *Status;
  return hip().hipLaunchKernel_spt(Stub, Grid, Block, Pointers, Lds, Stream);
}

hipError_t hipExtLaunchKernel(const void *Stub, dim3 Grid, dim3 Block,
                              void **Pointers, size_t Lds, hipStream_t Stream,
                              hipEvent_t Start, hipEvent_t Stop, int Flags) {
  if (auto Status = tryLaunch({Stub, HandleKind::HostStub,
                               geometryOf(Grid, Block, Lds), Stream, Pointers,
                               nullptr, false, uint32_t(Flags), Start, Stop}))
    return *Status;
  return hip().hipExtLaunchKernel(Stub, Grid, Block, Pointers, Lds, Stream,
                                  Start, Stop, Flags);
}

hipError_t hipLaunchCooperativeKernel(const void *Stub, dim3 Grid, dim3 Block,
                                      void **Pointers, unsigned Lds,
                                      hipStream_t Stream) {
  if (auto Status =
          tryLaunch({Stub, HandleKind::HostStub, geometryOf(Grid, Block, Lds),
                     Stream, Pointers, nullptr, /*IsCooperative=*/true}))
    return *Status;
  return hip().hipLaunchCooperativeKernel(Stub, Grid, Block, Pointers, Lds,
                                          Stream);
}

hipError_t hipLaunchCooperativeKernel_spt(const void *Stub, dim3 Grid,
                                          dim3 Block, void **Pointers,
                                          uint32_t Lds, hipStream_t Stream) {
  if (auto Status = tryLaunch({Stub, HandleKind::HostStub,
                               geometryOf(Grid, Block, Lds), perThread(Stream),
                               Pointers, nullptr, /*IsCooperative=*/true}))
    return *Status;
  return hip().hipLaunchCooperativeKernel_spt(Stub, Grid, Block, Pointers, Lds,
                                              Stream);
}

hipError_t hipModuleLaunchKernel(hipFunction_t Function, unsigned GridX,
                                 unsigned GridY, unsigned GridZ, unsigned X,
                                 unsigned Y, unsigned Z, unsigned Lds,
                                 hipStream_t Stream, void **Pointers,
                                 void **Extra) {
  if (auto Status = tryLaunch({Function,
                               HandleKind::Function,
                               {{GridX, GridY, GridZ}, {X, Y, Z}, Lds},
                               Stream,
                               Pointers,
                               Extra}))
    return *Status;
  return hip().hipModuleLaunchKernel(Function, GridX, GridY, GridZ, X, Y, Z,
                                     Lds, Stream, Pointers, Extra);
}

hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t Function,
                                            unsigned GridX, unsigned GridY,
                                            unsigned GridZ, unsigned X,
                                            unsigned Y, unsigned Z,
                                            unsigned Lds, hipStream_t Stream,
                                            void **Pointers) {
  if (auto Status = tryLaunch({Function,
                               HandleKind::Function,
                               {{GridX, GridY, GridZ}, {X, Y, Z}, Lds},
                               Stream,
                               Pointers,
                               nullptr,
                               /*IsCooperative=*/true}))
    return *Status;
  return hip().hipModuleLaunchCooperativeKernel(Function, GridX, GridY, GridZ,
                                                X, Y, Z, Lds, Stream, Pointers);
}

hipError_t hipExtModuleLaunchKernel(hipFunction_t Function, uint32_t AllX,
                                    uint32_t AllY, uint32_t AllZ, uint32_t X,
                                    uint32_t Y, uint32_t Z, size_t Lds,
                                    hipStream_t Stream, void **Pointers,
                                    void **Extra, hipEvent_t Start,
                                    hipEvent_t Stop, uint32_t Flags) {
  if (auto Status = tryLaunch(launchByThreads(Function, {AllX, AllY, AllZ},
                                              {X, Y, Z}, Lds, Stream, Pointers,
                                              Extra, Start, Stop, Flags)))
    return *Status;
  return hip().hipExtModuleLaunchKernel(Function, AllX, AllY, AllZ, X, Y, Z,
                                        Lds, Stream, Pointers, Extra, Start,
                                        Stop, Flags);
}

hipError_t hipHccModuleLaunchKernel(hipFunction_t Function, uint32_t AllX,
                                    uint32_t AllY, uint32_t AllZ, uint32_t X,
                                    uint32_t Y, uint32_t Z, size_t Lds,
                                    hipStream_t Stream, void **Pointers,
                                    void **Extra, hipEvent_t Start,
                                    hipEvent_t Stop) {
  if (auto Status = tryLaunch(launchByThreads(Function, {AllX, AllY, AllZ},
                                              {X, Y, Z}, Lds, Stream, Pointers,
                                              Extra, Start, Stop, 0)))
    return *Status;
  return hip().hipHccModuleLaunchKernel(Function, AllX, AllY, AllZ, X, Y, Z,
                                        Lds, Stream, Pointers, Extra, Start,
                                        Stop);
}

#if HONE_HIP_HAS_LAUNCH_CONFIG
hipError_t hipLaunchKernelExC(const hipLaunchConfig_t *Config, const void *Stub,
                              void **Pointers) {
  if (Config)
    if (auto Status = tryLaunch(
            withAttributes({Stub, HandleKind::HostStub,
                            geometryOf(Config->gridDim, Config->blockDim,
                                       Config->dynamicSmemBytes),
                            Config->stream, Pointers},
                           Config->attrs, Config->numAttrs)))
      return *Status;
  return hip().hipLaunchKernelExC(Config, Stub, Pointers);
}

hipError_t hipDrvLaunchKernelEx(const HIP_LAUNCH_CONFIG *Config,
                                hipFunction_t Function, void **Pointers,
                                void **Extra) {
  if (Config)
    if (auto Status = tryLaunch(withAttributes(
            {Function, HandleKind::Function,
             geometryOf(
                 {Config->gridDimX, Config->gridDimY, Config->gridDimZ},
                 {Config->blockDimX, Config->blockDimY, Config->blockDimZ},
                 Config->sharedMemBytes),
             Config->hStream, Pointers, Extra},
            Config->attrs, Config->numAttrs)))
      return *Status;
  return hip().hipDrvLaunchKernelEx(Config, Function, Pointers, Extra);
}
#endif

hipError_t hipLaunchCooperativeKernelMultiDevice(hipLaunchParams *List,
                                                 int Count, unsigned Flags) {
  return countMultiDevice(
      hip().hipLaunchCooperativeKernelMultiDevice(List, Count, Flags), List,
      Count);
}

hipError_t hipExtLaunchMultiKernelMultiDevice(hipLaunchParams *List, int Count,
                                              unsigned Flags) {
  return countMultiDevice(
      hip().hipExtLaunchMultiKernelMultiDevice(List, Count, Flags), List,
      Count);
}

hipError_t
hipModuleLaunchCooperativeKernelMultiDevice(hipFunctionLaunchParams *List,
                                            unsigned Count, unsigned Flags) {
  hipError_t Status =
      hip().hipModuleLaunchCooperativeKernelMultiDevice(List, Count, Flags);
  for (unsigned I = 0; Status == hipSuccess && I < Count; ++I)
    countMultiDevice(List[I].function, HandleKind::Function, List[I].hStream);
  return Status;
}

// Older versions of hip_ext.h declare these two with C++ linkage.
decltype(hipExtModuleLaunchKernel)
    _Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j
    __attribute__((alias("hipExtModuleLaunchKernel")));
decltype(hipHccModuleLaunchKernel)
    _Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_
    __attribute__((alias("hipHccModuleLaunchKernel")));

} // extern "C"
