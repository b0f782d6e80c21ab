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

__device__ void awaitSignal(int *Signal) {
  while (
      !__hip_atomic_load(Signal, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_SYSTEM))
    __builtin_amdgcn_s_sleep(1);
}

extern "C" __global__ void fillOnSignal(int *Signal, Arguments *To,
                                        Arguments From) {
  awaitSignal(Signal);
  *To = From;
}

extern "C" __global__ void hold(volatile int *Signal) {
  while (!*Signal)
    ;
}

/// Takes long, but waits for nobody.
extern "C" __global__ void fillLate(Arguments *To, Arguments From, int Rounds) {
  unsigned Noise = 1;
  for (int I = 0; I < Rounds; ++I)
    Noise = Noise * Noise + I;
  *To = From;
  To[1].Step = Noise;
}

/// A flag in pinned memory, which kernels wait for.
struct Gate {
  Gate() {
    HIP(hipHostMalloc(&Flag, sizeof(int)));
    close();
  }
  void close() { __atomic_store_n(Flag, 0, __ATOMIC_SEQ_CST); }
  void open() { __atomic_store_n(Flag, 1, __ATOMIC_SEQ_CST); }
  void block(hipStream_t Stream) { hold<<<1, 1, 0, Stream>>>(Flag); }

  int *Flag;
};

struct StagedJob : Job {
  static constexpr size_t Size = sizeof(Arguments);

  explicit StagedJob(unsigned Flags = hipStreamNonBlocking) {
    HIP(hipHostMalloc(&Pinned, 2 * Size));
    HIP(hipStreamCreateWithFlags(&Stream, Flags));
  }

  Arguments *values() { return this; }
  void send(const Arguments *From) {
    HIP(hipMemcpyToSymbolAsync(Staged, From, Size, 0, hipMemcpyHostToDevice,
                               Stream));
  }
  Arguments *copyToDevice() {
    Arguments *Copy;
    HIP(hipMalloc(&Copy, Size));
    HIP(hipMemcpy(Copy, values(), Size, hipMemcpyHostToDevice));
    return Copy;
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
  J.send(J.copyToDevice());
  J.run();

  J.Width = 5;
  J.runThenWiden();
  Gate Signal;
  fillOnSignal<<<1, 1, 0, J.Stream>>>(Signal.Flag, J.Pinned, *J.values());
  J.send(J.Pinned);
  J.start();
  Signal.open();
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

static hipStream_t newStream() {
  hipStream_t Stream;
  HIP(hipStreamCreateWithFlags(&Stream, hipStreamNonBlocking));
  return Stream;
}

/// Kokkos waits for an event before it fills its pinned buffer again.
static void likeKokkos() {
  StagedJob J(hipStreamDefault);
  hipEvent_t Reusable;
  HIP(hipEventCreate(&Reusable));
  for (int Round = 0; Round < 4; ++Round) {
    HIP(hipEventSynchronize(Reusable));
    J.stage();
    J.start();
    HIP(hipEventRecord(Reusable, J.Stream));
  }
  J.check(J.Stream);
}

/// A blocking stream is empty, but waits for the null stream, which fills the
/// copy's source.
static void afterNullStream() {
  StagedJob J(hipStreamDefault);
  if (Words.at(0) == "per-thread")
    J.Stream = hipStreamPerThread;
  J.runThenWiden();
  // The first round compiles, which gives the null stream time to finish.
  for (int Round = 0; Round < 2; ++Round, ++J.Width) {
    fillLate<<<1, 1>>>(J.Pinned, *J.values(), 300'000);
    J.send(J.Pinned);
    J.run();
  }
}

/// The kernel is queued behind one that polls, and gets its values meanwhile.
static void behindPollingKernel() {
  StagedJob J;
  Gate Signal;
  hipStream_t Other = newStream();
  hipEvent_t Passed;
  hipGraphExec_t Holder;
  HIP(hipEventCreate(&Passed));
  const std::string &Way = Words.at(0);
  if (Way == "graph")
    HIP(hipGraphInstantiate(&Holder, J.capture([&] { Signal.block(J.Stream); }),
                            nullptr, nullptr, 0));
  J.runThenWiden();
  // The first round loads the variants, which might wait for the stream.
  for (int Round = 0; Round < 2; ++Round, ++J.Width) {
    Round ? Signal.close() : Signal.open();
    if (!Round)
      HIP(hipMemcpyToSymbol(Staged, J.values(), J.Size));
    if (Way == "graph") {
      HIP(hipGraphLaunch(Holder, J.Stream));
    } else if (Way == "event") {
      Signal.block(Other);
      HIP(hipEventRecord(Passed, Other));
      HIP(hipStreamWaitEvent(J.Stream, Passed, 0));
    } else {
      Signal.block(J.Stream);
    }
    J.start();
    if (Round)
      HIP(hipMemcpyToSymbol(Staged, J.values(), J.Size));
    Signal.open();
    J.check(J.Stream);
  }
  // Once the program has waited, values are folded again.
  HIP(hipDeviceSynchronize());
  J.Width = 5;
  J.runThenWiden();
}

/// A copy that is held back on another stream lands after a later one.
static void overtakenCopy() {
  StagedJob J;
  Gate Signal;
  hipStream_t Other = newStream();
  J.runThenWiden();
  // From the host, it would hold up the copy engine and so the later copy.
  Arguments *OnDevice = J.copyToDevice();
  Signal.block(Other);
  HIP(hipMemcpyToSymbolAsync(Staged, OnDevice, J.Size, 0,
                             hipMemcpyDeviceToDevice, Other));
  Arguments Early = *J.values();
  Early.Width = 5;
  HIP(hipMemcpyToSymbol(Staged, &Early, J.Size));
  Signal.open();
  HIP(hipDeviceSynchronize());
  J.run();
}

/// The host changes a pinned source while its copy is held back.
static void changedSource() {
  StagedJob J;
  Gate Signal;
  J.runThenWiden();
  Signal.block(J.Stream);
  J.send(J.Pinned);
  *J.Pinned = *J.values();
  Signal.open();
  HIP(hipDeviceSynchronize());
  J.run();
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
                      {"gate", behindGate},
                      {"kokkos", likeKokkos},
                      {"null-stream", afterNullStream},
                      {"polling", behindPollingKernel},
                      {"overtaken", overtakenCopy},
                      {"changed-source", changedSource}});
}
