// Another preloaded tool, behind libhone. SHIM says what it does:
//   fail-load      hipModuleLoadData fails
//   slow-variants  a loaded module's kernels seem to take a second
//   drop-launches  launches return at once, so that only Hone takes time
//   short-grid     variants lose the last layer of a deep grid
//   disk-full      no cache entry can be written
//   die-in-write   the process is killed halfway through writing a variant

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <dlfcn.h>
#include <mutex>
#include <set>
#include <string_view>
#include <unistd.h>

#include <hip/hip_runtime_api.h>

#define NEXT(Name) reinterpret_cast<decltype(&(Name))>(dlsym(RTLD_NEXT, #Name))

static const std::string_view Behaviour = getenv("SHIM") ? getenv("SHIM") : "";
static const bool DropsLaunches = Behaviour == "drop-launches";

static std::mutex SlowLock;
static std::set<const void *> Loaded;
static std::set<hipEvent_t> SlowEvents;
/// Whether the function that was last launched, or put into a graph, is slow.
static std::atomic<bool> IsLastSlow;

static bool isLoaded(const void *Function) {
  std::lock_guard Held(SlowLock);
  return Loaded.contains(Function);
}

static void noteFunction(const void *Function) {
  IsLastSlow = Behaviour == "slow-variants" && isLoaded(Function);
}

static void noteEvent(hipEvent_t Event) {
  std::lock_guard Held(SlowLock);
  SlowEvents.erase(Event);
  if (IsLastSlow)
    SlowEvents.insert(Event);
}

extern "C" {

// As some tools do, it asks HIP's own library for the function that it wraps.
hipError_t hipFree(void *Pointer) {
  Dl_info Hip;
  dladdr(dlsym(RTLD_NEXT, "hipInit"), &Hip);
  void *Free = dlsym(dlopen(Hip.dli_fname, RTLD_LAZY), "hipFree");
  return reinterpret_cast<decltype(&hipFree)>(Free)(Pointer);
}

hipError_t hipModuleLoadData(hipModule_t *Module, const void *Image) {
  return Behaviour == "fail-load" ? hipErrorOutOfMemory
                                  : NEXT(hipModuleLoadData)(Module, Image);
}

hipError_t hipModuleGetFunction(hipFunction_t *Function, hipModule_t Module,
                                const char *Name) {
  hipError_t Status = NEXT(hipModuleGetFunction)(Function, Module, Name);
  std::lock_guard Held(SlowLock);
  Loaded.insert(*Function);
  return Status;
}

hipError_t hipLaunchKernel(const void *Stub, dim3 Grid, dim3 Block,
                           void **Pointers, size_t Lds, hipStream_t Stream) {
  return DropsLaunches
             ? hipSuccess
             : NEXT(hipLaunchKernel)(Stub, Grid, Block, Pointers, Lds, Stream);
}

hipError_t hipModuleLaunchKernel(hipFunction_t Function, unsigned GridX,
                                 unsigned GridY, unsigned GridZ, unsigned X,
                                 unsigned Y, unsigned Z, unsigned Lds,
                                 hipStream_t Stream, void **Pointers,
                                 void **Extra) {
  GridZ -= Behaviour == "short-grid" && GridZ > 1 && isLoaded(Function);
  return DropsLaunches
             ? hipSuccess
             : NEXT(hipModuleLaunchKernel)(Function, GridX, GridY, GridZ, X, Y,
                                           Z, Lds, Stream, Pointers, Extra);
}

hipError_t hipExtModuleLaunchKernel(hipFunction_t Function, uint32_t AllX,
                                    uint32_t AllY, uint32_t AllZ, uint32_t X,
                                    uint32_t Y, uint32_t Z, size_t Lds,
                                    hipStream_t Stream, void **Pointers,
                                    void **Extra, hipEvent_t Start,
                                    hipEvent_t Stop, uint32_t Flags) {
  if (DropsLaunches)
    return hipSuccess;
  noteFunction(Function);
  noteEvent(Stop);
  return NEXT(hipExtModuleLaunchKernel)(Function, AllX, AllY, AllZ, X, Y, Z,
                                        Lds, Stream, Pointers, Extra, Start,
                                        Stop, Flags);
}

hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t Function,
                                            unsigned GridX, unsigned GridY,
                                            unsigned GridZ, unsigned X,
                                            unsigned Y, unsigned Z,
                                            unsigned Lds, hipStream_t Stream,
                                            void **Pointers) {
  noteFunction(Function);
  return NEXT(hipModuleLaunchCooperativeKernel)(Function, GridX, GridY, GridZ,
                                                X, Y, Z, Lds, Stream, Pointers);
}

hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t Executable,
                                           hipGraphNode_t Node,
                                           const hipKernelNodeParams *Params) {
  noteFunction(Params->func);
  return NEXT(hipGraphExecKernelNodeSetParams)(Executable, Node, Params);
}

hipError_t hipEventRecord(hipEvent_t Event, hipStream_t Stream) {
  noteEvent(Event);
  return NEXT(hipEventRecord)(Event, Stream);
}

hipError_t hipEventElapsedTime(float *Ms, hipEvent_t Start, hipEvent_t Stop) {
  hipError_t Status = NEXT(hipEventElapsedTime)(Ms, Start, Stop);
  std::lock_guard Held(SlowLock);
  if (SlowEvents.contains(Stop))
    *Ms += 1000;
  return Status;
}

ssize_t write(int File, const void *Bytes, size_t Size) {
  static auto *const Write = NEXT(write);
  std::string_view Text(static_cast<const char *>(Bytes), Size);
  if (Behaviour == "disk-full" && Text.starts_with("HONECAC")) {
    Write(File, Bytes, Size / 2);
    errno = ENOSPC;
    return -1;
  }
  if (Behaviour == "die-in-write" && Text.starts_with("HONECAC")) {
    Write(File, Bytes, Size / 2);
    kill(getpid(), SIGKILL);
  }
  return Write(File, Bytes, Size);
}

} // extern "C"
