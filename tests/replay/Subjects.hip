// Launches to record. Each argument names a scenario; each prints a checksum.

#include "tests/replay/Scenario.h"
#include <chrono>
#include <csignal>
#include <map>
#include <string>
#include <sys/resource.h>
#include <thread>

/// Changes its input, so a second run without a restore gives other results.
/// With a wrong Stride it faults, and with a Step of 0 it never ends.
__global__ void gather(int *Sums, const int *In, int Count, int Step,
                       long Stride) {
  unsigned Thread = blockIdx.x * blockDim.x + threadIdx.x;
  for (int I = 0; I < Count; I += Step) {
    Sums[Thread] += In[Thread + I * Stride];
    __threadfence();
  }
}

static void gatherOnce() {
  int *Sums = upload(std::vector<int>(128, 7));
  gather<<<2, 64>>>(Sums, randomInts(128 * 6), 6, 1, 128);
  show("gather", Sums, 128);
}

static void manyShapes() {
  int *Sums = randomInts(128), *In = randomInts(1024);
  for (int Launch = 0; Launch < 30; ++Launch)
    gather<<<1 + Launch % 2, 64>>>(Sums, In, Launch < 10 ? 1 : Launch, 1, 1);
  show("shapes", Sums, 128);
}

/// 10 MB within reach, of 1 GB in all.
static void smallPartOfLargeHeap() {
  void *Other;
  for (int Part = 0; Part < 4; ++Part)
    require(hipMalloc(&Other, 250 << 20));
  int *Sums = randomInts(64);
  gather<<<1, 64>>>(Sums, randomInts(2'500'000), 4, 1, 833'312);
  show("large", Sums, 64);
}

/// Prints the seconds that a launch takes, and the kilobytes by which it raises
/// the peak of resident memory.
template <int Megabytes> static void costOfLaunch() {
  constexpr size_t Piece = 250'000;
  int *Sums = randomInts(64), *In;
  require(hipMalloc(&In, 4 * Piece * Megabytes));
  std::mt19937 Random;
  std::vector<int> Values(Piece);
  for (int Part = 0; Part < Megabytes; ++Part) {
    for (int &Value : Values)
      Value = Random();
    require(hipMemcpy(In + Part * Piece, Values.data(), 4 * Piece,
                      hipMemcpyDefault));
  }
  rusage Before, After;
  getrusage(RUSAGE_SELF, &Before);
  auto Start = std::chrono::steady_clock::now();
  gather<<<1, 64>>>(Sums, In, 2, 1, Piece * Megabytes - 64);
  std::chrono::duration<double> Took = std::chrono::steady_clock::now() - Start;
  getrusage(RUSAGE_SELF, &After);
  std::printf("%f %ld\n", Took.count(), After.ru_maxrss - Before.ru_maxrss);
}

struct Node {
  Node *Next;
  int *Values;
};
struct List {
  long Length;
  Node *Head;
  int *Sums;
};

__global__ void walk(List Chain) {
  for (Node *At = Chain.Head; At; At = At->Next)
    Chain.Sums[threadIdx.x] += At->Values[threadIdx.x]++;
}

static void linkedList() {
  Node *Head = nullptr;
  for (int Length = 0; Length < 12; ++Length) {
    Head = upload(std::vector<Node>{{Head, randomInts(64)}});
    randomInts(64); // Out of reach.
  }
  int *Sums = randomInts(64);
  walk<<<1, 64>>>({12, Head, Sums});
  show("list", Sums, 64);
}

__constant__ int Weights[4];
__device__ int Table[64];
__device__ int *Hidden;

/// \p Alias points to Table, and \p Places gets the address of a variable.
__global__ void variables(int *Out, const int *Alias, int **Places) {
  static int Calls[64];
  int I = threadIdx.x;
  Table[I] += Weights[I % 4] + ++Calls[I];
  __syncthreads();
  Out[I] = Alias[63 - I] + Hidden[I];
  Places[I] = &Calls[I];
}

static void deviceVariables() {
  int *Out = randomInts(64), *Secret = randomInts(64), Values[] = {2, 3, 5, 7};
  void *Alias;
  require(hipMemcpyToSymbol(Weights, Values, sizeof(Values)));
  require(hipMemcpyToSymbol(Hidden, &Secret, sizeof(Secret)));
  require(hipGetSymbolAddress(&Alias, Table));
  int **Places = upload(std::vector<int *>(64));
  for (int Launch = 0; Launch < 2; ++Launch)
    variables<<<1, 64>>>(Out, static_cast<int *>(Alias), Places);
  show("variables", Out, 64);
}

struct Places {
  int *Each[6];
};

__global__ void rotate(Places All, const int *FromOne, const int *End) {
  int I = threadIdx.x, Carry = FromOne[I + 1] + End[-1 - I];
  for (int *Values : All.Each)
    Carry = Values[I] += Carry;
}

static void kindsOfMemory() {
  Places All;
  int **Pinned = All.Each, **Coarse = Pinned + 1, **Registered = Pinned + 2,
      **Managed = Pinned + 3, **Fine = Pinned + 4, **Pooled = Pinned + 5;
  require(hipHostMalloc(Pinned, 256));
  require(hipHostMalloc(Coarse, 256, hipHostMallocNonCoherent));
  *Registered = new int[64];
  require(hipHostRegister(*Registered, 256, 0));
  require(hipMallocManaged(Managed, 256));
  require(hipExtMallocWithFlags(reinterpret_cast<void **>(Fine), 256,
                                hipDeviceMallocFinegrained));
  require(hipMallocAsync(Pooled, 256, nullptr));
  for (int *Values : All.Each)
    require(hipMemcpy(Values, randomInts(64), 256, hipMemcpyDefault));
  rotate<<<1, 64>>>(All, randomInts(64) - 1, randomInts(1000) + 1000);
  show("kinds", *Pooled, 64);
}

/// Uses every hidden argument, dynamic LDS, scratch and printf.
template <typename T> __global__ void shapes(T *Out, const int *Picks) {
  extern __shared__ int Shared[];
  int I = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  int Block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
  volatile int Private[80];
  for (int K = 0; K < 80; ++K)
    Private[K] = K * gridDim.z + blockDim.z;
  Shared[I] = Private[unsigned(Picks[I]) % 80];
  __syncthreads();
  Out[Block * 64 + I] = Shared[63 - I] + Block;
  if (I + Block == 0)
    printf("from the device\n");
}

static void hiddenArguments() {
  int *Out = randomInts(64 * 12);
  shapes<<<dim3(2, 3, 2), dim3(8, 4, 2), 256>>>(Out, randomInts(64));
  show("hidden", Out, 64 * 12);
}

/// What the program sees of HIP must not change when it is recorded.
static void hipState() {
  int *Sums = randomInts(64), *In = randomInts(64);
  hipStream_t Stream;
  hipGraph_t Graph;
  require(hipStreamCreate(&Stream));
  require(hipStreamBeginCapture(Stream, hipStreamCaptureModeGlobal));
  gather<<<1, 64, 0, Stream>>>(Sums, In, 1, 1, 0);
  require(hipStreamEndCapture(Stream, &Graph));
  gather<<<1, 4096>>>(Sums, In, 1, 1, 0);
  std::printf("%s\n", hipGetErrorName(hipGetLastError()));
  auto Launch = [&] { gather<<<1, 64, 0, Stream>>>(Sums, In, 1, 1, 0); };
  std::thread Other(Launch);
  Launch();
  Other.join();
  show("state", Sums, 64);
}

static void limitFileSize() {
  rlimit Limit{2'000'000, 2'000'000};
  setrlimit(RLIMIT_FSIZE, &Limit);
}

int main(int Count, char **Words) {
  const std::map<std::string, void (*)()> Scenarios = {
      {"gather", gatherOnce},          {"shapes", manyShapes},
      {"large", smallPartOfLargeHeap}, {"list", linkedList},
      {"variables", deviceVariables},  {"kinds", kindsOfMemory},
      {"hidden", hiddenArguments},     {"state", hipState},
      {"limit", limitFileSize},        {"cost20", costOfLaunch<20>},
      {"cost200", costOfLaunch<200>},  {"die", [] { std::raise(SIGKILL); }}};
  for (int I = 1; I < Count; ++I)
    Scenarios.at(Words[I])();
}
