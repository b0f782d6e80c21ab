// A library that tells what HIP's functions are bound to inside it.

#include <hip/hip_runtime_api.h>
#include <string_view>

extern "C" void *boundFunction(const char *Name) {
#define OFFER(Function, ...)                                                   \
  if (Name == std::string_view(#Function))                                     \
    return reinterpret_cast<void *>(                                           \
        static_cast<hipError_t (*)(__VA_ARGS__)>(Function));
  OFFER(hipMemcpyToSymbol, const void *, const void *, size_t, size_t,
        hipMemcpyKind)
  OFFER(hipGetSymbolAddress, void **, const void *)
  OFFER(hipMalloc, void **, size_t)
  OFFER(hipFree, void *)
  OFFER(hipStreamBeginCapture, hipStream_t, hipStreamCaptureMode)
  OFFER(hipGraphExecKernelNodeSetParams, hipGraphExec_t, hipGraphNode_t,
        const hipKernelNodeParams *)
  return nullptr;
}
