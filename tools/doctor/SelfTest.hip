// The program that `hone doctor` builds. Each kernel leans on one thing that
// Hone assumes of the hardware, and prints a hash of its output, which must be
// the same with Hone off and on. HardwareChecks.cpp lists them;
// docs/hardware.md says why each is there.

#include <chrono>
#include <cstdio>
#include <dlfcn.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
#include <unistd.h>
#include <vector>

#define KERNEL extern "C" __global__ void
#define HIP(...) require(__VA_ARGS__, #__VA_ARGS__)

static void require(hipError_t Status, const char *Call) {
  if (Status == hipSuccess)
    return;
  std::printf("%s gave %s\n", Call, hipGetErrorName(Status));
  _exit(1);
}

__device__ unsigned globalId() { return blockIdx.x * blockDim.x + threadIdx.x; }

struct alignas(16) Mixed {
  char Small;
  double Large;
  short Pair[3];
};

KERNEL arguments(int A, unsigned *Out, int B, long C, float D, char E, Mixed F,
                 short G) {
  Out[globalId()] += globalId() % A + B * 3 + unsigned(C >> 29) + unsigned(D) +
                     E * 5 + F.Small * 7 + unsigned(F.Large) + F.Pair[2] * G;
}

KERNEL geometry(unsigned *Out, unsigned Words) {
  extern __shared__ unsigned Dynamic[];
  unsigned Thread =
      (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  unsigned Block =
      (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  Dynamic[Words - 1 - Thread] = Thread * gridDim.z + Block;
  __syncthreads();
  Out[Block * 64 + Thread] += Dynamic[Words - 64 + Thread];
}

__device__ unsigned Plain;
__constant__ unsigned Divisor;
__managed__ unsigned Managed;

KERNEL variables(unsigned *Out, unsigned Size) {
  static unsigned Local[256];
  Out[threadIdx.x] += (Plain + Managed * 5 + Local[threadIdx.x]++) % Size;
}

KERNEL constants(unsigned *Out) {
  Out[globalId()] = Out[globalId()] * 31 + globalId() % Divisor;
}

__device__ __noinline__ unsigned descend(unsigned Value, int Depth) {
  return Depth ? descend(Value * 3 + 1, Depth - 1) / 3 ^ Value : Value;
}

KERNEL scratch(unsigned *Out, unsigned Size) {
  unsigned Table[600];
  for (unsigned I = 0; I < Size; ++I)
    Table[I] = I * globalId();
  Out[globalId()] = descend(Table[globalId() * 7 % Size], threadIdx.x % 4);
}

KERNEL lds(unsigned *Out, unsigned Size) {
  extern __shared__ unsigned Dynamic[];
  unsigned Table[200], Value = Dynamic[threadIdx.x] = globalId();
  for (unsigned I = 0; I < Size; ++I)
    Table[I] = I;
  for (int I = 0; I < 100; ++I)
    Value = Table[Value % Size] += Value * 5 + I;
  __syncthreads();
  Out[globalId()] = Value + Dynamic[blockDim.x - 1 - threadIdx.x];
}

KERNEL shuffles(unsigned *Out, int Width) {
  unsigned Value = globalId() * 2654435761U;
  for (int Flip = 1; Flip < Width; Flip *= 2)
    Value = Value * 3 + __shfl_xor(Value, Flip);
  if (threadIdx.x % 3) {
    for (int Flip = 1; Flip < Width; Flip *= 2)
      Value = Value * 3 + __shfl_xor(Value, Flip);
    atomicAdd(Out, Value);
  }
  Out[1 + globalId()] = Value;
}

KERNEL lockstep(unsigned *Out, unsigned Lanes) {
  __shared__ unsigned Sum;
  Sum = 0;
  __syncthreads();
  for (unsigned Turn = 0; Turn < Lanes; ++Turn)
    if (threadIdx.x == Turn)
      Out[globalId()] = Sum = Sum * 3 + globalId();
}

KERNEL floats(float *Out, float A, float Tiny, double B, int C) {
  float X = globalId() * 0.37F + 1;
  const float Results[] = {__sinf(A) * X,
                           __expf(A) + __logf(A) * X,
                           rsqrtf(A) * X + sqrtf(A),
                           __fdividef(X, A),
                           X / A,
                           Tiny * X / A,
                           float(X / B),
                           __half2float(__float2half(A * X)),
                           float(int(X * 9973) / C)};
  for (int I = 0; I < 9; ++I)
    Out[globalId() * 9 + I] = Results[I];
}

/// The threads of a launch take floats from all over their range.
KERNEL math(float *Out, unsigned Step) {
  float X = __uint_as_float(globalId() * Step);
  float Results[] = {expf(X), logf(X), sqrtf(X), rsqrtf(X), 1 / X};
  unsigned Hash = 0;
  for (float Result : Results)
    Hash = Hash * 31 + (Result == Result ? __float_as_uint(Result) : 0);
  Out[globalId()] = __uint_as_float(Hash);
}

/// One wave, so its atomics have one order.
KERNEL sums(unsigned *Out, float *Total, int Width) {
  unsigned Value = globalId() * 2654435761U;
  atomicAdd(Total, float(Value));
  if (unsigned Below = __shfl_up(Value, 1); threadIdx.x)
    Value += 3 * Below;
  for (int Step = Width / 2; Step; Step /= 2)
    Value = Value * 3 + __shfl_down(Value, Step);
  if (threadIdx.x == 0)
    *Out = Value;
}

KERNEL packing(unsigned *Out) {
  __shared__ unsigned Tile[8];
  unsigned Value = globalId();
  for (unsigned Turn = 0; Turn < blockIdx.x % 4; ++Turn) {
    Tile[threadIdx.x] = Value;
    __syncthreads();
    Value = Tile[7 - threadIdx.x] * 3 + __shfl_xor(Value, 2);
    __syncthreads();
  }
  Out[globalId()] = Value;
}

KERNEL merging(unsigned *Out, const unsigned *In, unsigned Count) {
  if (unsigned I = globalId(); I < Count)
    Out[I] = In[I] * 3 + I;
}

/// The last threads stand at the end of each buffer.
KERNEL memory(unsigned *Out, const unsigned *Fine, const unsigned *Pooled,
              const unsigned *Unified, unsigned *Host, unsigned Count,
              unsigned Reach) {
  unsigned Sum = 0, I = globalId();
  for (unsigned J = I; J < I + Reach; ++J)
    if (J < Count)
      Sum = Sum * 3 + Fine[J] + Pooled[J] + Unified[J];
  if (I < Count)
    Out[I] = Host[I] += Sum;
}

KERNEL printing(int Value) {
  if (threadIdx.x == 5)
    printf("result printing %d\n", 1000 / Value);
}

KERNEL graph(unsigned *Out, unsigned Size, unsigned Step) {
  Out[globalId()] = Out[globalId()] * 31 + globalId() % Size + Step;
}

KERNEL cooperative(unsigned *Out, unsigned Count) {
  Out[Count + globalId()] = globalId() * 7 % Count;
  cooperative_groups::this_grid().sync();
  Out[globalId()] = Out[2 * Count - 1 - globalId()];
}

KERNEL timed(unsigned *Out, unsigned Size, unsigned Rounds) {
  unsigned Value = globalId();
  for (unsigned I = 0; I < Rounds; ++I)
    Value = Value * 5 + Value / Size + I;
  Out[globalId()] = Value;
}

static hipDeviceProp_t Gpu;
/// Enough blocks of 256 threads to fill the GPU, and their threads.
static unsigned Blocks, Threads;
static unsigned *Output;

static void useGpu(int Device) {
  HIP(hipSetDevice(Device));
  HIP(hipGetDeviceProperties(&Gpu, Device));
  HIP(hipDeviceSetLimit(hipLimitStackSize, 4096));
  Blocks = 8 * Gpu.multiProcessorCount;
  Threads = 256 * Blocks;
  HIP(hipMalloc(&Output, 2 * Threads * sizeof(unsigned) + 65536));
}

static void printHash(const char *Name, const unsigned *Words, size_t Count) {
  unsigned long Hash = 0;
  for (size_t I = 0; I < Count; ++I)
    Hash = (Hash ^ Words[I]) * 0x100000001b3;
  std::printf("result %s %lx\n", Name, Hash);
}

template <typename Body> static void check(const char *Name, Body Launch) {
  std::printf("begin %s\n", Name);
  std::vector<unsigned> Copy(2 * Threads + 16384);
  size_t Bytes = Copy.size() * sizeof(unsigned);
  HIP(hipMemcpy(Output, Copy.data(), Bytes, hipMemcpyHostToDevice));
  Launch();
  HIP(hipGetLastError());
  HIP(hipDeviceSynchronize());
  HIP(hipMemcpy(Copy.data(), Output, Bytes, hipMemcpyDeviceToHost));
  printHash(Name, Copy.data(), Copy.size());
}

static void launchWithVariables() {
  for (unsigned I = 1; I <= 3; ++I) {
    HIP(hipMemcpyToSymbol(Plain, &I, sizeof(I)));

    Managed = I;
    variables<<<1, 256>>>(Output, 1000);
    HIP(hipDeviceSynchronize());
  }
}

/// The source of each copy changes while the copy may still be queued.
static void launchWithConstants() {
  for (int I = 0; I < 100; ++I) {
    static unsigned Source;
    Source = 5 + I % 2;
    HIP(hipMemcpyToSymbolAsync(Divisor, &Source, sizeof(Source), 0,
                               hipMemcpyHostToDevice, nullptr));
    constants<<<4, 256>>>(Output);
  }
}

static void launchOnEachMemory() {
  // A whole number of pages, and just short of it.
  for (unsigned Count : {4096, 4093}) {
    size_t Bytes = Count * sizeof(unsigned);
    void *Fine, *Pooled, *Unified;
    unsigned *Host;
    HIP(hipExtMallocWithFlags(&Fine, Bytes, hipDeviceMallocFinegrained));
    HIP(Gpu.memoryPoolsSupported ? hipMallocAsync(&Pooled, Bytes, nullptr)
                                 : hipMalloc(&Pooled, Bytes));
    HIP(hipMallocManaged(&Unified, Bytes));
    HIP(hipHostMalloc(&Host, Bytes, hipHostMallocNonCoherent));
    for (unsigned I = 0; I < Count; ++I)
      Host[I] = I * I;
    for (void *Buffer : {Fine, Pooled, Unified})
      HIP(hipMemcpy(Buffer, Host, Bytes, hipMemcpyDefault));
    memory<<<17, 256>>>(Output, static_cast<unsigned *>(Fine),
                        static_cast<unsigned *>(Pooled),
                        static_cast<unsigned *>(Unified), Host, Count, 4);
    HIP(hipStreamSynchronize(nullptr));
    printHash("memory", Host, Count);
  }
}

/// Each update is made while earlier launches are still queued.
static void launchGraph() {
  unsigned Size = 7, Step = 0;
  void *Values[] = {&Output, &Size, &Step};
  hipKernelNodeParams Params{256, nullptr, reinterpret_cast<void *>(graph),
                             4,   Values,  0};
  hipGraph_t Template;
  hipGraphNode_t Node;
  hipGraphExec_t Executable;
  HIP(hipGraphCreate(&Template, 0));
  HIP(hipGraphAddKernelNode(&Node, Template, nullptr, 0, &Params));
  HIP(hipGraphInstantiate(&Executable, Template, nullptr, nullptr, 0));
  for (; Step < 200; ++Step) {
    HIP(hipGraphExecKernelNodeSetParams(Executable, Node, &Params));
    HIP(hipGraphLaunch(Executable, nullptr));
  }
}

static void launchCooperatively() {
  unsigned Count = 256 * Gpu.multiProcessorCount;
  void *Values[] = {&Output, &Count};
  if (Gpu.cooperativeLaunch)
    HIP(hipLaunchCooperativeKernel(reinterpret_cast<void *>(cooperative),
                                   Count / 256, 256, Values, 0, nullptr));
}

static void launchTimed() { timed<<<Blocks, 256>>>(Output, 7, 200); }

/// Five launches with other values end in a variant that must read them.
static void checkAll() {
  check("arguments", [] {
    for (int I = 1; I <= 5; ++I)
      arguments<<<4, 64>>>(I + 6, Output, -I, I * 0x123456789L, I * 1.5F, I,
                           {char(I), I * 2.5, {0, 0, short(I)}}, -I);
  });
  check("geometry", [] {
    for (unsigned I = 1; I <= 5; ++I)
      geometry<<<dim3(I, 2, 6 - I), dim3(8, 4, 2), 1024 * I>>>(Output, 256 * I);
  });
  check("variables", launchWithVariables);
  check("constants", launchWithConstants);
  check("scratch", [] { scratch<<<Blocks / 4, 256>>>(Output, 600); });
  check("lds", [] { lds<<<Blocks, 64, 256>>>(Output, 24); });
  check("shuffles", [] { shuffles<<<4, 128>>>(Output, Gpu.warpSize); });
  check("lockstep",
        [] { lockstep<<<4, Gpu.warpSize>>>(Output, Gpu.warpSize); });
  check("floats", [] {
    floats<<<4, 256>>>(reinterpret_cast<float *>(Output), 1.7F, 1e-41F, 3.3, 7);
  });
  check("math", [] {
    math<<<Blocks, 256>>>(reinterpret_cast<float *>(Output),
                          UINT32_MAX / Threads);
  });
  check("sums", [] {
    sums<<<1, Gpu.warpSize>>>(Output, reinterpret_cast<float *>(Output + 1),
                              Gpu.warpSize);
  });
  check("packing", [] { packing<<<2 * Blocks + 3, 8>>>(Output); });
  check("merging", [] {
    unsigned *Input;
    HIP(hipMalloc(&Input, Threads * sizeof(unsigned)));
    HIP(hipMemset(Input, 1, Threads * sizeof(unsigned)));
    merging<<<Blocks, 256>>>(Output, Input, Threads - 4);
  });
  check("memory", launchOnEachMemory);
  check("printing", [] { printing<<<1, 64>>>(7); });
  check("graph", launchGraph);
  check("cooperative", launchCooperatively);
  check("timed", launchTimed);
}

/// Makes a kernel hot, has it checked, raises the GPU's clock, and runs a
/// trial.
static void holdTrial() {
  using namespace std::chrono;
  for (int I = 0; I < 5; ++I) {
    launchTimed();
    if (auto *Wait = dlsym(RTLD_DEFAULT, "_ZN4hone3api4waitEv"))
      reinterpret_cast<void (*)()>(Wait)();
  }
  for (auto End = steady_clock::now() + 100ms; steady_clock::now() < End;) {
    HIP(hipMemsetAsync(Output, 0, Threads * sizeof(unsigned), nullptr));
    HIP(hipDeviceSynchronize());
  }
  for (int Round = 0; Round < 4; ++Round) {
    for (int I = 0; I < 8; ++I)
      launchTimed();
    HIP(hipDeviceSynchronize());
    usleep(50'000);
  }
}

int main(int Count, char **) {
  constexpr unsigned HangSeconds = 100;
  alarm(HangSeconds);
  setvbuf(stdout, nullptr, _IOLBF, 0);
  bool IsTrial = Count > 1;
  int Devices = 1;
  if (!IsTrial)
    HIP(hipGetDeviceCount(&Devices));
  for (int Device = 0; Device < Devices; ++Device) {
    useGpu(Device);
    IsTrial ? holdTrial() : checkAll();
  }
}
