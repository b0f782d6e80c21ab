// The HIP functions behind the ones that libhone defines. The library does not
// link HIP, which may arrive late or never.

#ifndef HONE_RUNTIME_HIP_HIP_H
#define HONE_RUNTIME_HIP_HIP_H

#include "llvm/Support/Error.h"
#include <atomic>
#include <hip/hip_runtime.h>

#include <hip/hip_deprecated.h>
#include <hip/hip_gl_interop.h>
// Names the type of each function; needs the three above.
#include <hip/amd_detail/hip_api_trace.hpp>

// HIP's macro of this name breaks the C++ library's headers.
#undef __noinline__

// All that differs between the versions of HIP.
#if HIP_VERSION_MAJOR >= 7
#define HONE_HIP_HAS_LAUNCH_CONFIG 1
#define HONE_NEWER_HIP_FUNCTIONS(X)                                            \
  X(hipLaunchKernelExC) X(hipDrvLaunchKernelEx)
namespace hone {
using t_hipLaunchKernelExC = decltype(&::hipLaunchKernelExC);
using t_hipDrvLaunchKernelEx = decltype(&::hipDrvLaunchKernelEx);
} // namespace hone
#else
#define HONE_HIP_HAS_LAUNCH_CONFIG 0
#define HONE_NEWER_HIP_FUNCTIONS(X)
#endif
// Hone defines these two whether or not its HIP declares them.
#if HIP_VERSION < 60400000
union hipStreamBatchMemOpParams;
#endif
namespace hone {
using t_hipModuleLoadFatBinary = hipError_t (*)(hipModule_t *, const void *);
using t_hipStreamBatchMemOp = hipError_t (*)(hipStream_t, unsigned,
                                             hipStreamBatchMemOpParams *,
                                             unsigned);
} // namespace hone

#define HONE_HIP_FUNCTIONS(X)                                                  \
  HONE_NEWER_HIP_FUNCTIONS(X)                                                  \
  X(__hipRegisterFatBinary)                                                    \
  X(__hipRegisterFunction)                                                     \
  X(__hipRegisterVar)                                                          \
  X(__hipUnregisterFatBinary)                                                  \
  X(hipDeviceGetAttribute)                                                     \
  X(hipDeviceGetLimit)                                                         \
  X(hipDeviceGetName)                                                          \
  X(hipDeviceReset)                                                            \
  X(hipDeviceSynchronize)                                                      \
  X(hipDrvGraphExecMemcpyNodeSetParams)                                        \
  X(hipDrvGraphExecMemsetNodeSetParams)                                        \
  X(hipDrvGraphMemcpyNodeSetParams)                                            \
  X(hipEventCreateWithFlags)                                                   \
  X(hipEventDestroy)                                                           \
  X(hipEventElapsedTime)                                                       \
  X(hipEventRecord)                                                            \
  X(hipExtLaunchKernel)                                                        \
  X(hipExtLaunchMultiKernelMultiDevice)                                        \
  X(hipExtMallocWithFlags)                                                     \
  X(hipExtModuleLaunchKernel)                                                  \
  X(hipFree)                                                                   \
  X(hipFreeAsync)                                                              \
  X(hipFreeHost)                                                               \
  X(hipGetDevice)                                                              \
  X(hipGetDeviceCount)                                                         \
  X(hipGetDevicePropertiesR0600)                                               \
  X(hipGetErrorName)                                                           \
  X(hipGetFuncBySymbol)                                                        \
  X(hipGetLastError)                                                           \
  X(hipGetStreamDeviceId)                                                      \
  X(hipGetSymbolAddress)                                                       \
  X(hipGraphAddDependencies)                                                   \
  X(hipGraphAddKernelNode)                                                     \
  X(hipGraphAddMemcpyNode1D)                                                   \
  X(hipGraphAddMemcpyNodeToSymbol)                                             \
  X(hipGraphChildGraphNodeGetGraph)                                            \
  X(hipGraphClone)                                                             \
  X(hipGraphDestroy)                                                           \
  X(hipGraphDestroyNode)                                                       \
  X(hipGraphEventRecordNodeSetEvent)                                           \
  X(hipGraphEventWaitNodeSetEvent)                                             \
  X(hipGraphExecChildGraphNodeSetParams)                                       \
  X(hipGraphExecDestroy)                                                       \
  X(hipGraphExecEventRecordNodeSetEvent)                                       \
  X(hipGraphExecEventWaitNodeSetEvent)                                         \
  X(hipGraphExecHostNodeSetParams)                                             \
  X(hipGraphExecKernelNodeSetParams)                                           \
  X(hipGraphExecMemcpyNodeSetParams)                                           \
  X(hipGraphExecMemcpyNodeSetParams1D)                                         \
  X(hipGraphExecMemcpyNodeSetParamsFromSymbol)                                 \
  X(hipGraphExecMemcpyNodeSetParamsToSymbol)                                   \
  X(hipGraphExecMemsetNodeSetParams)                                           \
  X(hipGraphExecNodeSetParams)                                                 \
  X(hipGraphExecUpdate)                                                        \
  X(hipGraphGetEdges)                                                          \
  X(hipGraphGetNodes)                                                          \
  X(hipGraphHostNodeSetParams)                                                 \
  X(hipGraphInstantiate)                                                       \
  X(hipGraphInstantiateWithFlags)                                              \
  X(hipGraphInstantiateWithParams)                                             \
  X(hipGraphKernelNodeGetAttribute)                                            \
  X(hipGraphKernelNodeGetParams)                                               \
  X(hipGraphKernelNodeSetParams)                                               \
  X(hipGraphLaunch)                                                            \
  X(hipGraphLaunch_spt)                                                        \
  X(hipGraphMemcpyNodeSetParams)                                               \
  X(hipGraphMemcpyNodeSetParams1D)                                             \
  X(hipGraphMemcpyNodeSetParamsFromSymbol)                                     \
  X(hipGraphMemcpyNodeSetParamsToSymbol)                                       \
  X(hipGraphMemsetNodeGetParams)                                               \
  X(hipGraphMemsetNodeSetParams)                                               \
  X(hipGraphNodeGetType)                                                       \
  X(hipGraphNodeSetEnabled)                                                    \
  X(hipGraphNodeSetParams)                                                     \
  X(hipGraphRemoveDependencies)                                                \
  X(hipHccModuleLaunchKernel)                                                  \
  X(hipHostFree)                                                               \
  X(hipHostMalloc)                                                             \
  X(hipIpcOpenEventHandle)                                                     \
  X(hipLaunchByPtr)                                                            \
  X(hipLaunchCooperativeKernel)                                                \
  X(hipLaunchCooperativeKernelMultiDevice)                                     \
  X(hipLaunchCooperativeKernel_spt)                                            \
  X(hipLaunchHostFunc)                                                         \
  X(hipLaunchHostFunc_spt)                                                     \
  X(hipLaunchKernel)                                                           \
  X(hipLaunchKernel_spt)                                                       \
  X(hipMalloc)                                                                 \
  X(hipMalloc3D)                                                               \
  X(hipMallocAsync)                                                            \
  X(hipMallocFromPoolAsync)                                                    \
  X(hipMallocManaged)                                                          \
  X(hipMallocPitch)                                                            \
  X(hipMemCreate)                                                              \
  X(hipMemGetAccess)                                                           \
  X(hipMemGetAddressRange)                                                     \
  X(hipMemGetInfo)                                                             \
  X(hipMemcpy)                                                                 \
  X(hipMemcpyAsync)                                                            \
  X(hipMemcpyToSymbol)                                                         \
  X(hipMemcpyToSymbolAsync)                                                    \
  X(hipMemcpyToSymbolAsync_spt)                                                \
  X(hipMemcpyToSymbol_spt)                                                     \
  X(hipMemsetD16Async)                                                         \
  X(hipMemsetD32Async)                                                         \
  X(hipMemsetD8Async)                                                          \
  X(hipModuleGetFunction)                                                      \
  X(hipModuleLaunchCooperativeKernel)                                          \
  X(hipModuleLaunchCooperativeKernelMultiDevice)                               \
  X(hipModuleLaunchKernel)                                                     \
  X(hipModuleLoad)                                                             \
  X(hipModuleLoadData)                                                         \
  X(hipModuleLoadDataEx)                                                       \
  X(hipModuleLoadFatBinary)                                                    \
  X(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor)                        \
  X(hipModuleUnload)                                                           \
  X(hipPointerGetAttribute)                                                    \
  X(hipPointerGetAttributes)                                                   \
  X(hipRuntimeGetVersion)                                                      \
  X(hipSetDevice)                                                              \
  X(hipStreamAddCallback)                                                      \
  X(hipStreamAddCallback_spt)                                                  \
  X(hipStreamBatchMemOp)                                                       \
  X(hipStreamBeginCapture)                                                     \
  X(hipStreamBeginCaptureToGraph)                                              \
  X(hipStreamBeginCapture_spt)                                                 \
  X(hipStreamEndCapture)                                                       \
  X(hipStreamEndCapture_spt)                                                   \
  X(hipStreamGetCaptureInfo_v2)                                                \
  X(hipStreamIsCapturing)                                                      \
  X(hipStreamQuery)                                                            \
  X(hipStreamSynchronize)                                                      \
  X(hipStreamSynchronize_spt)                                                  \
  X(hipStreamWaitValue32)                                                      \
  X(hipStreamWaitValue64)                                                      \
  X(hipThreadExchangeStreamCaptureMode)                                        \
  X(hipWaitExternalSemaphoresAsync)

namespace hone {

/// A function that the process's HIP lacks returns hipErrorNotSupported.
struct HipFunctions {
#define HONE_DECLARE(Name) t_##Name Name;
  HONE_HIP_FUNCTIONS(HONE_DECLARE)
#undef HONE_DECLARE
};

namespace detail {
inline std::atomic<const HipFunctions *> FoundHip;
const HipFunctions &findHip();
} // namespace detail

/// HIP's own functions, or those of the next tool that was preloaded.
inline const HipFunctions &hip() {
  const HipFunctions *Found = detail::FoundHip.load(std::memory_order_acquire);
  return Found ? *Found : detail::findHip();
}

/// The handle of HIP's library; null if it is not loaded.
void *loadedHip();
/// Null unless libhone defines a function of this name.
void *ownFunction(const char *Name);

/// Whether \p Function, of this name, is the next one after libhone's. It does
/// not load HIP.
bool forwardsTo(const char *Name, const void *Function);

/// The C library's dlsym, which libhone's own hides.
using SymbolLookup = void *(*)(void *, const char *) noexcept;
SymbolLookup systemDlsym();

/// For the functions that do not know hipStreamLegacy in every version.
inline hipStream_t plainStream(hipStream_t Stream) {
  return Stream == hipStreamLegacy ? nullptr : Stream;
}

/// Clears the error of a call that the application did not make.
bool succeeded(hipError_t Status);

/// An error that names \p Call, unless \p Status is success.
llvm::Error checkHip(hipError_t Status, const char *Call);

/// For Hone's own threads, whose calls must not end the application's captures.
void ignoreCapturesInThisThread();

/// Makes a device the thread's current one for a while.
class DeviceScope {
public:
  explicit DeviceScope(int Device);
  DeviceScope(const DeviceScope &) = delete;
  ~DeviceScope();

private:
  int Before = 0;
  bool IsChanged;
};

} // namespace hone

#endif
