// Passes a functor through a __constant__ buffer, as Kokkos does with large
// ones, and changes it in every way that HIP offers.

#include "Work.h"
#include <atomic>

struct Functor : Arguments {
  __device__ void operator()() const {
    int Index = blockIdx.x * blockDim.x + threadIdx.x;
    if (Index < Count)
      Out[Index] = blend(In, Index, Count, Width, Step);
  }
};

__constant__ unsigned long Staged[512];

extern "C" __global__ void work() {
  (*reinterpret_cast<const Functor *>(Staged))();
}

extern "C" __global__ void fillOnSignal(int *Signal, Arguments *To,
                                        Arguments From) {
  while (
      !__hip_atomic_load(Signal, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_SYSTEM))
    __builtin_amdgcn_s_sleep(1);
  *To = From;
}

struct StagedJob : Job {
  static constexpr size_t Size = sizeof(Arguments);

  StagedJob() {
    HIP(hipHostMalloc(&Pinned, Size));
    HIP(hipStreamCreateWithFlags(&Stream, hipStreamNonBlocking));
  }

  Arguments *values() { return this; }
  void send(const Arguments *From) {
    HIP(hipMemcpyToSymbolAsync(Staged, From, Size, 0, hipMemcpyHostToDevice,
                               Stream));
  }
  void stage() {
    *Pinned = *values();
    send(Pinned);
  }
  void start() { work<<<grid(), Block, 0, Stream>>>(); }
  void run() {
    start();
    check(Stream);
  }
  hipGraph_t capture(const std::function<void()> &Work) {
    hipGraph_t Graph;
    HIP(hipStreamBeginCapture(Stream, hipStreamCaptureModeGlobal));
    Work();
    HIP(hipStreamEndCapture(Stream, &Graph));
    return Graph;
  }
  /// Gets a variant for the present values, which are then no longer right.
  void runThenWiden() {
    stage();
    run();
    ++Width;
  }
  void replay(hipGraph_t Graph) {
    hipGraphExec_t Executable;
    HIP(hipGraphInstantiate(&Executable, Graph, nullptr, nullptr, 0));
    HIP(hipGraphLaunch(Executable, Stream));
  }

  Arguments *Pinned;
  hipStream_t Stream;
};

/// Three widths, each copied in another way, on each GPU.
static void seen() {
  int Gpus;
  HIP(hipGetDeviceCount(&Gpus));
  for (int Gpu = 0; Gpu < Gpus; ++Gpu) {
    HIP(hipSetDevice(Gpu));
    StagedJob J;
    J.runThenWiden();
    J.send(J.values());
    J.run();
    ++J.Width;
    HIP(hipMemcpyToSymbol(Staged, &J.Width, sizeof(int),
                          offsetof(Arguments, Width)));
    J.run();
  }
}

/// The host cannot read what these copies carry.
static void unseen() {
  StagedJob J;
  J.runThenWiden();
  Arguments *OnDevice;
  HIP(hipMalloc(&OnDevice, J.Size));
  HIP(hipMemcpy(OnDevice, J.values(), J.Size, hipMemcpyHostToDevice));
  J.send(OnDevice);
  J.run();

  J.Width = 5;
  J.runThenWiden();
  std::atomic<int> *Signal;
  HIP(hipHostMalloc(&Signal, sizeof(int)));
  *Signal = 0;
  fillOnSignal<<<1, 1, 0, J.Stream>>>(reinterpret_cast<int *>(Signal), J.Pinned,
                                      *J.values());
  J.send(J.Pinned);
  J.start();
  *Signal = 1;
  J.check(J.Stream);
}

static void graphOfKernel() {
  StagedJob J;
  J.runThenWiden();
  hipGraphExec_t Executable;
  HIP(hipGraphInstantiate(&Executable, J.capture([&] { J.start(); }), nullptr,
                          nullptr, 0));
  for (J.Width = 5; J.Width < 7; ++J.Width) {
    J.stage();
    HIP(hipGraphLaunch(Executable, J.Stream));
    J.check(J.Stream);
  }
}

static void throughAddress() {
  StagedJob J;
  void *Address;
  HIP(hipGetSymbolAddress(&Address, Staged));
  J.runThenWiden();
  HIP(hipMemcpy(Address, J.values(), J.Size, hipMemcpyHostToDevice));
  J.run();
}

static void throughGraph(bool IsCaptured) {
  StagedJob J;
  hipGraph_t Graph;
  hipGraphNode_t Node;
  if (IsCaptured) {
    Graph = J.capture([&] { J.send(J.Pinned); });
  } else {
    HIP(hipGraphCreate(&Graph, 0));
    HIP(hipGraphAddMemcpyNodeToSymbol(&Node, Graph, nullptr, 0, Staged,
                                      J.Pinned, J.Size, 0,
                                      hipMemcpyHostToDevice));
  }
  J.runThenWiden();
  *J.Pinned = *J.values();
  J.replay(Graph);
  J.run();
}

/// The kernel is queued first, and gets its values while it waits.
static void behindGate() {
  StagedJob J;
  J.runThenWiden();
  static std::atomic<bool> IsOpen = true;
  for (int Round = 0; Round < 2; ++Round, ++J.Width) {
    // The first round loads the variant, which might wait for the stream.
    if (IsOpen)
      J.stage();
    HIP(hipLaunchHostFunc(
        J.Stream,
        [](void *) {
          while (!IsOpen)
            usleep(100);
        },
        nullptr));
    J.start();
    HIP(hipMemcpyToSymbol(Staged, J.values(), J.Size));
    IsOpen = true;
    J.check(J.Stream);
    IsOpen = false;
  }
}

/// A host node holds its stream back as a host function does.
static void withHostNode() {
  StagedJob J;
  J.runThenWiden();
  hipGraph_t Graph;
  hipGraphNode_t Node;
  hipGraphExec_t Executable;
  hipHostNodeParams Params{[](void *) {}, nullptr};
  HIP(hipGraphCreate(&Graph, 0));
  HIP(hipGraphAddHostNode(&Node, Graph, nullptr, 0, &Params));
  HIP(hipGraphInstantiate(&Executable, Graph, nullptr, nullptr, 0));
  J.runThenWiden();
}

int main(int Count, char **Given) {
  return runScenario(Count, Given,
                     {{"seen", seen},
                      {"host-node", withHostNode},
                      {"unseen", unseen},
                      {"graph", graphOfKernel},
                      {"address", throughAddress},
                      {"captured", [] { throughGraph(true); }},
                      {"node", [] { throughGraph(false); }},
                      {"gate", behindGate}});
}
