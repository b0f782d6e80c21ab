// Programs for the check on first use, the race, and the times in the report.

#include "tests/runtime/programs/Work.h"
#include <cassert>
#include <csignal>
#include <thread>

KERNEL(work)

static int number(size_t Index) { return std::stoi(Words.at(Index)); }

// Kernels that add to what they find, so that a second run would show.

#define COUNTER(Name, Statement)                                               \
  extern "C" __global__ void Name(int *Out, int **Table, int Count,            \
                                  int Width) {                                 \
    int Index = blockIdx.x * blockDim.x + threadIdx.x, Sum = 0;                \
    for (int K = 1; K <= Width; ++K)                                           \
      Sum += Index % (Count / K);                                              \
    (void)Out, (void)Table;                                                    \
    if (Index < Count) {                                                       \
      Statement;                                                               \
    }                                                                          \
  }

__device__ int Variable[256];
COUNTER(inPlace, Out[Index] += Sum)
COUNTER(inPool, Out[Index] += Sum)
COUNTER(inHostMemory, Out[Index] += Sum)
COUNTER(fromOutside, Out[Index + 1] += Sum)
COUNTER(byAtomics, atomicAdd(&Out[Index], Sum))
COUNTER(asserting, assert(Out[Index] >= 0); Out[Index] += Sum)
COUNTER(throughTable, Table[0][Index] += Sum)
COUNTER(toVariable, Out[Index] = Variable[Index] += Sum)
COUNTER(printing, Out[Index] += Sum; if (!Index) printf("printed\n"))
COUNTER(withAddress, Out[Index] += Sum; Table[1 + Index] = Out)

static void effects() {
  constexpr int Count = 256, Width = 3, Launches = 3, Page = 1024;
  auto Run = [](auto Kernel, int *Out, int *Given) {
    int **Table;
    HIP(hipMalloc(&Table, (1 + Count) * sizeof(int *)));
    HIP(hipMemcpy(Table, &Out, sizeof(Out), hipMemcpyHostToDevice));
    HIP(hipMemset(Out, 0, Count * sizeof(int)));
    for (int I = 0; I < Launches; ++I)
      Kernel<<<Count / 64, 64>>>(Given, Table, Count, Width);
    HIP(hipGetLastError());
    int Got[Count];
    HIP(hipMemcpy(Got, Out, sizeof(Got), hipMemcpyDefault));
    for (int I = 0; I < Count; ++I)
      REQUIRE(Got[I] == Launches * (I + I % (Count / 2) + I % (Count / 3)));
  };
  auto Allocate = [](size_t Ints) {
    int *New;
    HIP(hipMalloc(&New, Ints * sizeof(int)));
    return New;
  };
  for (auto *Kernel : {inPlace, byAtomics, asserting, throughTable, toVariable,
                       printing, withAddress}) {
    int *Out = Allocate(Count);
    Run(Kernel, Out, Out);
  }
  // Far more than an eighth of the simulator's memory.
  int *Piece = Allocate(3ULL << 30) + (1ULL << 31) + 12, *Pinned;
  Run(inPool, Piece, Piece);
  HIP(hipHostMalloc(&Pinned, Count * sizeof(int)));
  Run(inHostMemory, Pinned, Pinned);
  Allocate(Page);
  int *Second = Allocate(Page);
  Run(fromOutside, Second, Second - 1);
}

/// Each load of the module gets a variant of its own, into which the shim puts
/// another fault.
static void faults() {
  Job J;
  for (int Round = 0; Round < number(1); ++Round) {
    hipModule_t Module;
    hipFunction_t Function;
    HIP(hipModuleLoad(&Module, Words.at(0).c_str()));
    HIP(hipModuleGetFunction(&Function, Module, "fromFile"));
    for (int I = 0; I < 2; ++I) {
      HIP(hipModuleLaunchKernel(Function, J.grid().x, 1, 1, J.Block, 1, 1, 0,
                                nullptr, J.Pointers, nullptr));
      J.check();
    }
    HIP(hipModuleUnload(Module));
  }
}

/// Threads with streams of their own work side by side in one pool.
static void pool() {
  constexpr int Threads = 4;
  Job Jobs[Threads];
  int *Pool;
  HIP(hipMalloc(&Pool, (1 + Threads) * 256 * sizeof(int)));
  std::vector<std::thread> All;
  for (int T = 0; T < Threads; ++T)
    All.emplace_back([&J = Jobs[T], Pool, T] {
      hipStream_t Stream;
      HIP(hipStreamCreateWithFlags(&Stream, hipStreamNonBlocking));
      J.Out = Pool + (1 + T) * 256;
      J.Width = 4 + T % 2;
      for (J.Step = 0; J.Step < 60; ++J.Step) {
        J.launch(work, Stream);
        J.check(Stream);
        HIP(hipDeviceSynchronize());
        waitForHone();
      }
    });
  for (std::thread &One : All)
    One.join();
}

/// Takes all the memory that was free before a check, right after it.
static void takeAllMemory() {
  Job J;
  J.launch(work);
  J.check();
  size_t Free, Total;
  HIP(hipMemGetInfo(&Free, &Total));
  void *All;
  HIP(hipMalloc(&All, Free - (16 << 20)));
  HIP(hipGetLastError());
}

/// Does \p Step until Hone has had the time to come to its verdicts.
static void repeat(int Times, const std::function<void(int)> &Step) {
  for (int I = 0; I < Times; ++I) {
    Step(I);
    if (I % 4 == 3) {
      HIP(hipDeviceSynchronize());
      waitForHone();
      usleep(I < 120 ? 2000 : 0);
    }
  }
}

extern "C" __global__ void scale(const float *In, float *Out, int Count) {
  int Index = blockIdx.x * blockDim.x + threadIdx.x;
  if (Index < Count)
    Out[Index] = 2 * In[Index % (Count / 2)];
}

/// A kernel whose threads are merged, so that it has a second candidate.
static void merged() {
  constexpr int Count = 1 << 17;
  float *In, *Out;
  HIP(hipMalloc(&In, (Count + 1) * sizeof(float)));
  HIP(hipMalloc(&Out, (Count + 1) * sizeof(float)));
  repeat(number(0), [&](int) { scale<<<Count / 256, 256>>>(In, Out, Count); });
}

/// A short shape and a long one take turns, on a stream or in a graph.
static void shapes() {
  Job J;
  J.Count = 1024;
  hipStream_t Stream;
  HIP(hipStreamCreate(&Stream));
  auto Both = [&](int) {
    for (int Width : {30, 200}) {
      J.Width = Width;
      J.launch(work, Stream);
    }
  };
  if (Words.at(0) == "graph") {
    hipGraph_t Graph;
    hipGraphExec_t Executable;
    HIP(hipStreamBeginCapture(Stream, hipStreamCaptureModeGlobal));
    Both(0);
    HIP(hipStreamEndCapture(Stream, &Graph));
    HIP(hipGraphInstantiateWithFlags(&Executable, Graph, 0));
    repeat(number(1), [&](int) { HIP(hipGraphLaunch(Executable, Stream)); });
  } else {
    repeat(number(1), Both);
  }
  J.check(Stream);
}

/// Queues all its launches at once.
static void queued() {
  Job J;
  J.Count = Job::Capacity;
  J.Width = number(1);
  for (int I = 0; I < number(0); ++I)
    J.launch(work);
  J.check();
}

/// Works until the file that it names is there, or else for a second, and then
/// dies as at a job's time limit.
static void killed() {
  Job J;
  for (int I = 0; Words.empty() ? I < 100 : access(Words[0].c_str(), F_OK);
       ++I) {
    J.launch(work);
    J.check();
    usleep(10'000);
  }
  raise(SIGTERM);
}

int main(int Count, char **Given) {
  return runScenario(Count, Given,
                     {{"effects", effects},
                      {"faults", faults},
                      {"pool", pool},
                      {"take-all-memory", takeAllMemory},
                      {"merged", merged},
                      {"shapes", shapes},
                      {"queued", queued},
                      {"killed", killed}});
}
