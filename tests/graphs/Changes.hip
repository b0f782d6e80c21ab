// Graphs that change, that must be left alone, or that run for long.

#include "tests/runtime/programs/Work.h"
#include <fstream>

KERNEL(first)
KERNEL(second)

/// Out[I] = In[I + Shift] + Step. Position matters, but changes no result.
extern "C" __global__ void step(int *Out, const int *In, int Shift, int Step,
                                int Position) {
  int Index = blockIdx.x * blockDim.x + threadIdx.x;
  if (Index < 1024 + Position)
    Out[Index] = In[Index + Shift] + Step;
}

extern "C" __global__ void announce(int *Flag) { *Flag = 1; }

static hipStream_t Stream;

static hipGraph_t capture(const std::function<void()> &Enqueue) {
  hipGraph_t Graph;
  HIP(hipStreamBeginCapture(Stream, hipStreamCaptureModeGlobal));
  Enqueue();
  HIP(hipStreamEndCapture(Stream, &Graph));
  return Graph;
}

static hipGraphExec_t instantiate(const std::function<void()> &Enqueue) {
  hipGraph_t Graph = capture(Enqueue);
  hipGraphExec_t Executable;
  HIP(hipGraphInstantiateWithFlags(&Executable, Graph, 0));
  HIP(hipGraphDestroy(Graph));
  return Executable;
}

static void update(hipGraphExec_t Executable,
                   const std::function<void()> &Enqueue) {
  hipGraph_t Graph = capture(Enqueue);
  hipGraphNode_t Culprit;
  hipGraphExecUpdateResult Result;
  HIP(hipGraphExecUpdate(Executable, Graph, &Culprit, &Result));
  HIP(hipGraphDestroy(Graph));
}

/// Each step reads the last one's output, and the first reads 0, 1, 2...
struct Steps {
  static constexpr int Count = 1024, Room = 4096;

  explicit Steps(int Length) : Length(Length) {
    std::vector<int> Values(size_t(Length + 1) * Room);
    for (size_t I = 0; I < Values.size(); ++I)
      Values[I] = int(I % Room);
    HIP(hipMalloc(&Pool, Values.size() * sizeof(int)));
    HIP(hipMemcpy(Pool, Values.data(), Values.size() * sizeof(int),
                  hipMemcpyHostToDevice));
  }

  void operator()() const {
    for (int I = 0; I < Length; ++I)
      step<<<Count / 256, 256, 0, Stream>>>(
          Pool + (I + 1) * Room, Pool + I * Room + (I == 1 ? Offset : 0), 0,
          Step, I % 4 ? 0 : Position);
  }

  void launch(hipGraphExec_t Executable) const {
    HIP(hipGraphLaunch(Executable, Stream));
    HIP(hipStreamSynchronize(Stream));
    std::vector<int> Got(Count - Offset);
    HIP(hipMemcpy(Got.data(), Pool + Length * Room, Got.size() * sizeof(int),
                  hipMemcpyDeviceToHost));
    for (int I = 0; I < Count - Offset; ++I)
      REQUIRE(Got[I] == I + Offset + Length * Step);
  }

  int Length, *Pool = nullptr, Offset = 0, Step = 1, Position = 0;
};

/// An update before every second launch, as in a language model.
static void tokens() {
  Steps Graph(40);
  hipGraphExec_t Executable = instantiate(Graph);
  for (int Token = 0; Token < std::stoi(Words.at(0)); ++Token) {
    if (Token % 2) {
      Graph.Position = Graph.Step = Token;
      update(Executable, Graph);
    }
    Graph.launch(Executable);
    waitForHone();
  }
}

/// The second step comes to read what other blocks of the first write.
static void breakFusion() {
  Steps Graph(3);
  hipGraphExec_t Executable = instantiate(Graph);
  for (int Offset : {0, 300, 0}) {
    Graph.Offset = Offset;
    Graph.Step += 7;
    update(Executable, Graph);
    Graph.launch(Executable);
  }
}

static void rejected() {
  Steps Graph(3), Longer(4);
  hipGraphExec_t Executable = instantiate(Graph);
  Graph.launch(Executable);
  hipGraph_t Other = capture(Longer);
  hipGraphNode_t Culprit;
  hipGraphExecUpdateResult Result;
  hipError_t Status = hipGraphExecUpdate(Executable, Other, &Culprit, &Result);
  REQUIRE(Status != hipSuccess && hipGetLastError() == Status);
  Graph.launch(Executable);
  update(Executable, Graph);
  Graph.launch(Executable);
}

/// HIP keeps arguments on the device or on the host, by the GPU.
static double usedMegabytes() {
  size_t Free, Total;
  HIP(hipMemGetInfo(&Free, &Total));
  double Size, Resident;
  std::ifstream("/proc/self/statm") >> Size >> Resident;
  return (double(Total - Free) + Resident * getpagesize()) / 1e6;
}

static void memory() {
  Steps Graph(3);
  hipGraphExec_t Executable = instantiate(Graph);
  auto GrowthOver = [&](int Launches, bool Updates) {
    double Before = usedMegabytes();
    for (int I = 0; I < Launches; ++I) {
      Graph.Step += Updates;
      if (Updates) {
        update(Executable, Graph);
        // Hone holds the graphs that it has replaced for 200 ms.
        usleep(500);
      }
      HIP(hipGraphLaunch(Executable, Stream));
      if (I % 16 == 0)
        HIP(hipStreamSynchronize(Stream));
    }
    Graph.launch(Executable);
    return usedMegabytes() - Before;
  };
  GrowthOver(1000, true);
  GrowthOver(100, false);
  printf("settled %f\n", GrowthOver(10000, false));
  // So that as many replaced graphs are held at the start as at the end.
  GrowthOver(2000, true);
  printf("updated %f\n", GrowthOver(6000, true));
}

static double threadMilliseconds(const std::function<void()> &Call) {
  timespec Begin, End;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &Begin);
  Call();
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &End);
  return double(End.tv_sec - Begin.tv_sec) * 1e3 +
         double(End.tv_nsec - Begin.tv_nsec) / 1e6;
}

/// The processor time of a long graph's first launch, and of an update of a
/// quarter of its nodes with the launch after it.
static void planning() {
  Steps Graph(std::stoi(Words.at(0)));
  hipGraphExec_t Executable;
  auto Launch = [&] { HIP(hipGraphLaunch(Executable, Stream)); };
  printf("first %f\n", threadMilliseconds([&] {
           Executable = instantiate(Graph);
           Launch();
         }));
  double Least = 1e9;
  for (int Round = 0; Round < 5; ++Round) {
    Graph.launch(Executable);
    ++Graph.Position;
    Least = std::min(Least, threadMilliseconds([&] {
                       update(Executable, Graph);
                       Launch();
                     }));
  }
  Graph.launch(Executable);
  printf("update %f\n", Least);
}

static void allocating() {
  Job J;
  hipGraphExec_t Executable = instantiate([&] {
    void *Scratch;
    HIP(hipMallocAsync(&Scratch, 1024, Stream));
    J.launch(first, Stream);
    HIP(hipFreeAsync(Scratch, Stream));
  });
  HIP(hipGraphLaunch(Executable, Stream));
  J.check(Stream);
}

static void signalling() {
  Job J, Other;
  hipGraphExec_t Executable = instantiate([&] {
    J.launch(first, Stream);
    announce<<<1, 1, 0, Stream>>>(Other.Out);
  });
  HIP(hipGraphLaunch(Executable, Stream));
  J.check(Stream);
}

/// Two kernels that can be fused, between nodes that Hone cannot launch.
static void mixed() {
  Job J, Other;
  static int Calls = 0;
  hipGraphExec_t Executable = instantiate([&] {
    HIP(hipMemset2DAsync(J.Out, 64, 1, 32, 4, Stream));
    J.launch(first, Stream);
    Other.launch(second, Stream);
    HIP(hipLaunchHostFunc(Stream, [](void *) { ++Calls; }, nullptr));
  });
  int Launches = std::stoi(Words.at(0));
  for (int I = 0; I < Launches; ++I) {
    HIP(hipGraphLaunch(Executable, Stream));
    J.check(Stream);
    Other.check(Stream);
    waitForHone();
    usleep(2000);
  }
  REQUIRE(Calls == Launches);
}

int main(int Count, char **Given) {
  HIP(hipStreamCreate(&Stream));
  return runScenario(Count, Given,
                     {{"tokens", tokens},
                      {"break-fusion", breakFusion},
                      {"rejected", rejected},
                      {"memory", memory},
                      {"planning", planning},
                      {"allocating", allocating},
                      {"signalling", signalling},
                      {"mixed", mixed}});
}
