// random-graphs FIRST COUNT: builds, launches and updates a graph for each
// seed, and prints a hash of all memory and of HIP's answers. No graph has a
// race, so the hashes must be the same with Hone on and off.

#include "tests/graphs/Step.h"
#include "tests/runtime/programs/Work.h"
#include <array>
#include <utility>

namespace {

std::array<float *, Buffers> Memory;
unsigned *Pinned;
hipStream_t Stream, Side;
hipEvent_t Marker;

float *addressOf(const View &V) { return Memory[V.Buffer] + V.Start; }

void stir(void *) {
  for (int I = 0; I < 16; ++I)
    Pinned[I] = Pinned[I] * 5 + I;
}

struct KernelCall {
  explicit KernelCall(const Step &S)
      : Out(addressOf(S.Out)), A(addressOf(S.A)), B(addressOf(S.B)), Own(S) {}

  float *Out, *A, *B;
  Step Own;
  void *Pointers[6] = {&Out, &A, &B, &Own.N, &Own.Width, &Own.Scale};
  hipKernelNodeParams Params{
      Own.Block, nullptr,  reinterpret_cast<void *>(Own.Kernel->Function),
      Own.Grid,  Pointers, Own.Kernel->Function == normalize ? 1024U : 0};
};

hipMemsetParams fillOf(const Step &S) {
  unsigned Size = S.Width == 50 ? 1 : S.Width == 8 ? 2 : 4;
  // An odd number of bytes cannot be written as words.
  return {addressOf(S.Out),
          Size,
          1,
          0,
          S.Scale < 0 ? 0 : unsigned(S.Scale * 99),
          size_t(S.N) * 4 / Size - (S.N == 200)};
}

void enqueue(const Step &S, hipStream_t On) {
  size_t Bytes = S.N * sizeof(float);
  if (S.Does == Kind::Kernel) {
    KernelCall Call(S);
    HIP(hipLaunchKernel(Call.Params.func, S.Grid, S.Block, Call.Pointers,
                        Call.Params.sharedMemBytes, On));
  } else if (S.Does == Kind::Copy) {
    HIP(hipMemcpyAsync(addressOf(S.Out), addressOf(S.A), Bytes,
                       hipMemcpyDeviceToDevice, On));
  } else if (S.Does == Kind::ThroughHost) {
    HIP(hipMemcpyAsync(Pinned, addressOf(S.A), 32, hipMemcpyDeviceToHost, On));
    HIP(hipLaunchHostFunc(On, stir, nullptr));
    HIP(hipMemcpyAsync(addressOf(S.Out), Pinned, 32, hipMemcpyHostToDevice,
                       On));
  } else {
    HIP(hipMemsetAsync(addressOf(S.Out), int(fillOf(S).value), Bytes, On));
  }
}

/// Two independent steps in a row may go to two streams.
hipGraph_t capture(const std::vector<Step> &Steps, bool MayFork) {
  // In HIP 6.3 an event keeps the nodes of an earlier capture.
  hipEvent_t Forked, Joined;
  for (hipEvent_t *New : {&Forked, &Joined})
    HIP(hipEventCreate(New));
  HIP(hipStreamBeginCapture(Stream, hipStreamCaptureModeGlobal));
  for (size_t I = 0; I < Steps.size(); ++I) {
    bool Forks = MayFork && I + 1 < Steps.size() &&
                 !Steps[I].conflictsWith(Steps[I + 1]);
    if (Forks) {
      HIP(hipEventRecord(Forked, Stream));
      HIP(hipStreamWaitEvent(Side, Forked));
      enqueue(Steps[I++], Side);
      HIP(hipEventRecord(Joined, Side));
    }
    enqueue(Steps[I], Stream);
    if (Forks)
      HIP(hipStreamWaitEvent(Stream, Joined));
  }
  hipGraph_t Graph;
  HIP(hipStreamEndCapture(Stream, &Graph));
  return Graph;
}

hipGraphNode_t addNode(hipGraph_t Graph, const Step &S, bool AsChild,
                       const std::vector<hipGraphNode_t> &After) {
  hipGraphNode_t Node;
  const hipGraphNode_t *Before = After.data();
  size_t Count = After.size();
  if (AsChild || S.Does == Kind::ThroughHost) {
    hipGraph_t Child = capture(std::vector(AsChild ? 2 : 1, S), false);
    HIP(hipGraphAddChildGraphNode(&Node, Graph, Before, Count, Child));
    HIP(hipGraphDestroy(Child));
  } else if (S.Does == Kind::Kernel) {
    KernelCall Call(S);
    HIP(hipGraphAddKernelNode(&Node, Graph, Before, Count, &Call.Params));
  } else if (S.Does == Kind::Fill) {
    hipMemsetParams Params = fillOf(S);
    HIP(hipGraphAddMemsetNode(&Node, Graph, Before, Count, &Params));
  } else if (S.Does == Kind::Copy) {
    HIP(hipGraphAddMemcpyNode1D(&Node, Graph, Before, Count, addressOf(S.Out),
                                addressOf(S.A), S.N * sizeof(float),
                                hipMemcpyDeviceToDevice));
  } else if (S.Does == Kind::Event) {
    HIP(hipGraphAddEventRecordNode(&Node, Graph, Before, Count, Marker));
  } else {
    HIP(hipGraphAddEmptyNode(&Node, Graph, Before, Count));
  }
  return Node;
}

class RandomGraph {
public:
  explicit RandomGraph(unsigned Seed) : Source(Seed) {
    std::vector<unsigned> Words(BufferFloats);
    std::minstd_rand Bits(Seed);
    for (float *Buffer : Memory) {
      for (unsigned &Word : Words)
        Word = 0x3e000000 + Bits() % 0x2000000 + (Bits() << 31);
      HIP(hipMemcpy(Buffer, Words.data(), 4 * Words.size(), hipMemcpyDefault));
    }
    IsCaptured = Source.oneIn(2), IsChain = !Source.oneIn(3);
    for (int Left = 2 + Source.below(7); Left; --Left) {
      Steps.push_back(Source.next());
      IsChild.push_back(!IsCaptured && IsChain && Source.oneIn(8));
      // HIP 6.3 does not keep a child graph in order with other branches.
      if (!IsCaptured && !IsChain && Steps.back().Does == Kind::ThroughHost)
        Steps.back().Does = Kind::Copy;
    }
    Graph = build(Nodes);
    HIP(hipGraphInstantiateWithFlags(&Executable, Graph, 0));
  }

  ~RandomGraph() {
    HIP(hipGraphExecDestroy(Executable));
    HIP(hipGraphDestroy(Graph));
  }

  uint64_t run(int Launches) {
    for (int Updates = Source.below(3);; --Updates) {
      for (int I = 0; I < Launches; ++I)
        note(hipGraphLaunch(Executable, Stream));
      // Some updates come while the graph is still running.
      if (!Updates || Source.oneIn(2))
        noteMemory();
      if (!Updates)
        return Hash;
      update();
    }
  }

private:
  void note(uint64_t Value) {
    Hash = (Hash ^ Value) * 0x100000001b3 + (Hash >> 40);
  }

  void noteMemory() {
    note(hipStreamSynchronize(Stream));
    note(hipEventQuery(Marker));
    std::vector<unsigned> Words(BufferFloats);
    for (float *Buffer : Memory) {
      HIP(hipMemcpy(Words.data(), Buffer, 4 * Words.size(), hipMemcpyDefault));
      for (unsigned Word : Words)
        note(Word);
    }
  }

  hipGraph_t build(std::vector<hipGraphNode_t> &Made) {
    if (IsCaptured)
      return capture(Steps, !IsChain);
    hipGraph_t New;
    HIP(hipGraphCreate(&New, 0));
    for (size_t I = 0; I < Steps.size(); ++I) {
      std::vector<hipGraphNode_t> After;
      for (size_t J = 0; J < I; ++J)
        if (IsChain ? J + 1 == I : Steps[I].conflictsWith(Steps[J]))
          After.push_back(Made[J]);
      Made.push_back(addNode(New, Steps[I], IsChild[I], After));
    }
    return New;
  }

  /// Only in a chain may a step touch other memory than before.
  void change(Step &S) {
    if (IsChain && Source.oneIn(2))
      S = Source.like(S);
    else
      S.Scale = Source.scale();
  }

  void update() {
    // HIP 7.2 launches freed packets after an update that meets a disabled
    // node (ROCm/rocm-systems#9063).
    if (HIP_VERSION_MAJOR >= 7 && Disabled)
      return note(hipGraphNodeSetEnabled(Executable,
                                         std::exchange(Disabled, nullptr), 1));
    size_t I = Source.below(int(Steps.size()));
    change(Steps[I]);
    const Step &S = Steps[I];
    if (IsCaptured || Source.oneIn(4)) {
      std::vector<hipGraphNode_t> Unused;
      hipGraph_t New = build(Unused);
      hipGraphNode_t Culprit;
      hipGraphExecUpdateResult Result;
      note(hipGraphExecUpdate(Executable, New, &Culprit, &Result));
      HIP(hipGraphDestroy(New));
    } else if (IsChild[I]) {
      hipGraph_t Child = capture(std::vector(2, S), false);
      note(hipGraphExecChildGraphNodeSetParams(Executable, Nodes[I], Child));
      HIP(hipGraphDestroy(Child));
    } else if (Source.oneIn(5)) {
      Disabled = Source.oneIn(4) ? nullptr : Nodes[I];
      note(hipGraphNodeSetEnabled(Executable, Nodes[I], !Disabled));
    } else if (S.Does == Kind::Kernel) {
      KernelCall Call(S);
      Call.Params.blockDim.z += Source.oneIn(10) * 2000;
      note(hipGraphExecKernelNodeSetParams(Executable, Nodes[I], &Call.Params));
    } else if (S.Does == Kind::Fill) {
      hipMemsetParams Params = fillOf(S);
      note(hipGraphExecMemsetNodeSetParams(Executable, Nodes[I], &Params));
    } else if (S.Does == Kind::Copy) {
      note(hipGraphExecMemcpyNodeSetParams1D(
          Executable, Nodes[I], addressOf(S.Out), addressOf(S.A),
          S.N * sizeof(float), hipMemcpyDeviceToDevice));
    }
    note(hipGetLastError());
  }

  StepSource Source;
  bool IsCaptured, IsChain;
  std::vector<Step> Steps;
  std::vector<bool> IsChild;
  std::vector<hipGraphNode_t> Nodes;
  hipGraphNode_t Disabled = nullptr;
  hipGraph_t Graph;
  hipGraphExec_t Executable;
  uint64_t Hash = 1;
};

} // namespace

int main(int Count, char **Given) {
  REQUIRE(Count > 2);
  // The last two buffers share a pool.
  for (int I = 0; I < Buffers - 1; ++I)
    HIP(hipMalloc(&Memory[I], (I == Buffers - 2 ? 8 : 4) * BufferFloats));
  Memory[Buffers - 1] = Memory[Buffers - 2] + BufferFloats;
  HIP(hipHostMalloc(&Pinned, 64));
  for (hipStream_t *New : {&Stream, &Side})
    HIP(hipStreamCreate(New));
  HIP(hipEventCreate(&Marker));
  int First = atoi(Given[1]), Launches = Count > 3 ? atoi(Given[3]) : 2;
  for (int Seed = First; Seed < First + atoi(Given[2]); ++Seed) {
    printf("%d %lx\n", Seed, RandomGraph(Seed).run(Launches));
    fflush(stdout);
  }
  puts("right");
}
