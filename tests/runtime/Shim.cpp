// Another preloaded tool, behind libhone. SHIM says what it does:
//   fail-load      hipModuleLoadData fails
//   slow-variants  a loaded module's kernels seem to take a second
//   slow-first     the same, for the first variant that is loaded
//   wrong-variants each variant has a seeded fault that changes its output
//   slow-fusions, wrong-fusions  these two, for fused kernels alone
//   small-gpu      the GPU seems to have 1 GiB
//   no-spare-memory  only small allocations succeed
//   drop-launches  launches return at once, so that only Hone takes time
//   short-grid     variants lose the last layer of a deep grid
//   disk-full      no cache entry can be written
//   die-in-write   the process is killed halfway through writing a variant

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <map>
#include <mutex>
#include <random>
#include <set>
#include <string_view>
#include <unistd.h>
#include <utility>

#include <hip/hip_runtime_api.h>

#define NEXT(Name) reinterpret_cast<decltype(&(Name))>(dlsym(RTLD_NEXT, #Name))

static const std::string_view Behaviour = getenv("SHIM") ? getenv("SHIM") : "";
static const bool DropsLaunches = Behaviour == "drop-launches";

static std::mutex SlowLock;
/// The functions of variants, which come from memory, numbered from 1.
static std::map<const void *, unsigned> Variants;
static std::set<const void *> Fusions;
static std::set<hipGraphExec_t> SlowGraphs;
/// Whether the next graph that this thread instantiates has a slow node.
static thread_local bool HasSlowNode;
static thread_local hipModule_t LastFromMemory;
static std::set<hipEvent_t> SlowEvents;
/// Whether the function or graph that was last launched is slow.
static std::atomic<bool> IsLastSlow;

static unsigned variantNumber(const void *Function) {
  std::lock_guard Held(SlowLock);
  auto Found = Variants.find(Function);
  return Found == Variants.end() ? 0 : Found->second;
}

static bool isFusion(const void *Function) {
  std::lock_guard Held(SlowLock);
  return Fusions.contains(Function);
}

static bool isSlow(const void *Function) {
  return (Behaviour == "slow-first" && variantNumber(Function) == 1) ||
         (Behaviour == "slow-variants" && variantNumber(Function)) ||
         (Behaviour == "slow-fusions" && isFusion(Function));
}

static void noteEvent(hipEvent_t Event) {
  std::lock_guard Held(SlowLock);
  SlowEvents.erase(Event);
  if (IsLastSlow)
    SlowEvents.insert(Event);
}

/// Flips a bit in the output of a kernel of Work.h, as a wrong variant would.
static void spoilOutput(unsigned Seed, void **Pointers, hipStream_t Stream) {
  std::mt19937 Random(Seed);
  int Count = *static_cast<int *>(Pointers[2]);
  char *Place = *static_cast<char **>(Pointers[1]) + Random() % (4 * Count),
       Byte;
  if (NEXT(hipStreamSynchronize)(Stream) ||
      NEXT(hipMemcpy)(&Byte, Place, 1, hipMemcpyDeviceToHost))
    abort();
  Byte ^= 1 << Random() % 8;
  if (NEXT(hipMemcpy)(Place, &Byte, 1, hipMemcpyHostToDevice))
    abort();
}

constexpr size_t SmallGpuBytes = 1 << 30;
static std::map<void *, size_t> Allocated;

static size_t freeBytes() {
  std::lock_guard Held(SlowLock);
  size_t Free = SmallGpuBytes;
  for (auto [Pointer, Bytes] : Allocated)
    Free -= Bytes;
  return Free;
}

extern "C" {

hipError_t hipMalloc(void **Pointer, size_t Bytes) {
  if ((Behaviour == "small-gpu" && Bytes > freeBytes()) ||
      (Behaviour == "no-spare-memory" && Bytes > 1 << 20)) {
    fputs("shim: out of memory\n", stderr);
    return hipErrorOutOfMemory;
  }
  hipError_t Status = reinterpret_cast<hipError_t (*)(void **, size_t)>(
      dlsym(RTLD_NEXT, "hipMalloc"))(Pointer, Bytes);
  std::lock_guard Held(SlowLock);
  Allocated[*Pointer] = Bytes;
  return Status;
}

hipError_t hipMemGetInfo(size_t *Free, size_t *Total) {
  hipError_t Status = NEXT(hipMemGetInfo)(Free, Total);
  if (Behaviour == "small-gpu")
    *Free = freeBytes();
  return Status;
}

// As some tools do, it asks HIP's own library for the function that it wraps.
hipError_t hipFree(void *Pointer) {
  if (std::lock_guard Held(SlowLock); Behaviour == "small-gpu")
    Allocated.erase(Pointer);
  Dl_info Hip;
  dladdr(dlsym(RTLD_NEXT, "hipInit"), &Hip);
  void *Free = dlsym(dlopen(Hip.dli_fname, RTLD_LAZY), "hipFree");
  return reinterpret_cast<decltype(&hipFree)>(Free)(Pointer);
}

hipError_t hipModuleLoadData(hipModule_t *Module, const void *Image) {
  if (Behaviour == "fail-load")
    return hipErrorOutOfMemory;
  hipError_t Status = NEXT(hipModuleLoadData)(Module, Image);
  LastFromMemory = *Module;
  return Status;
}

hipError_t hipModuleGetFunction(hipFunction_t *Function, hipModule_t Module,
                                const char *Name) {
  hipError_t Status = NEXT(hipModuleGetFunction)(Function, Module, Name);
  std::lock_guard Held(SlowLock);
  static unsigned Count = 0;
  bool IsVariant = std::exchange(LastFromMemory, nullptr) == Module &&
                   Name != std::string_view("hone_check");
  if (std::string_view(Name).find('+') != std::string_view::npos)
    Fusions.insert(*Function);
  Variants[*Function] = IsVariant ? ++Count : 0;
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
  if (DropsLaunches)
    return hipSuccess;
  GridZ -= Behaviour == "short-grid" && GridZ > 1 && variantNumber(Function);
  // A fused kernel has other arguments, and can only be left undone.
  if (Behaviour.starts_with("wrong-") && isFusion(Function))
    return hipSuccess;
  unsigned Fault = Behaviour == "wrong-variants" ? variantNumber(Function) : 0;
  // Every third fault leaves work undone, and the others flip a bit.
  bool IsIdle = Fault && Fault % 3 == 0;
  if (IsIdle && --GridX == 0)
    return hipSuccess;
  hipError_t Status = NEXT(hipModuleLaunchKernel)(
      Function, GridX, GridY, GridZ, X, Y, Z, Lds, Stream, Pointers, Extra);
  if (Fault && !IsIdle)
    spoilOutput(Fault, Pointers, Stream);
  return Status;
}

hipError_t hipExtModuleLaunchKernel(hipFunction_t Function, uint32_t AllX,
                                    uint32_t AllY, uint32_t AllZ, uint32_t X,
                                    uint32_t Y, uint32_t Z, size_t Lds,
                                    hipStream_t Stream, void **Pointers,
                                    void **Extra, hipEvent_t Start,
                                    hipEvent_t Stop, uint32_t Flags) {
  if (DropsLaunches)
    return hipSuccess;
  IsLastSlow = isSlow(Function);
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
  IsLastSlow = isSlow(Function);
  return NEXT(hipModuleLaunchCooperativeKernel)(Function, GridX, GridY, GridZ,
                                                X, Y, Z, Lds, Stream, Pointers);
}

hipError_t hipGraphKernelNodeSetParams(hipGraphNode_t Node,
                                       const hipKernelNodeParams *Params) {
  HasSlowNode |= isSlow(Params->func);
  return NEXT(hipGraphKernelNodeSetParams)(Node, Params);
}

hipError_t hipGraphAddKernelNode(hipGraphNode_t *Node, hipGraph_t Graph,
                                 const hipGraphNode_t *After, size_t Count,
                                 const hipKernelNodeParams *Params) {
  HasSlowNode |= isSlow(Params->func);
  return NEXT(hipGraphAddKernelNode)(Node, Graph, After, Count, Params);
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *Executable,
                                        hipGraph_t Graph,
                                        unsigned long long Flags) {
  hipError_t Status =
      NEXT(hipGraphInstantiateWithFlags)(Executable, Graph, Flags);
  std::lock_guard Held(SlowLock);
  SlowGraphs.erase(*Executable);
  if (std::exchange(HasSlowNode, false))
    SlowGraphs.insert(*Executable);
  return Status;
}

hipError_t hipGraphLaunch(hipGraphExec_t Executable, hipStream_t Stream) {
  std::unique_lock Held(SlowLock);
  IsLastSlow = SlowGraphs.contains(Executable);
  Held.unlock();
  return NEXT(hipGraphLaunch)(Executable, Stream);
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
