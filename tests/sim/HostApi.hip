// What HIP programs ask of the driver: kinds of memory, streams, events,
// graphs, threads, processes and several GPUs.

#include "tests/sim/Check.h"
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

constexpr int Length = 4096;

extern "C" __global__ void addKernel(int *Values, int Amount) {
  Values[blockIdx.x * blockDim.x + threadIdx.x] += Amount;
}

static void add(int *Values, int Amount, hipStream_t Stream = nullptr) {
  addKernel<<<Length / 256, 256, 0, Stream>>>(Values, Amount);
}

static bool allAre(const std::vector<int> &Values, int Expected) {
  return Values == std::vector<int>(Values.size(), Expected);
}

static void addInPlace(int *Values) {
  std::fill_n(Values, Length, 1);
  add(Values, 2);
  HIP(hipDeviceSynchronize());
  REQUIRE(allAre({Values, Values + Length}, 3));
}

static void hostMemory() {
  int *Pinned, *Managed;
  HIP(hipHostMalloc(&Pinned, Length * sizeof(int)));
  addInPlace(Pinned);
  HIP(hipHostFree(Pinned));
  HIP(hipMallocManaged(&Managed, Length * sizeof(int)));
  HIP(hipMemPrefetchAsync(Managed, Length * sizeof(int), 0));
  addInPlace(Managed);
  HIP(hipFree(Managed));
  std::vector<int> Registered(Length);
  HIP(hipHostRegister(Registered.data(), Length * sizeof(int), 0));
  addInPlace(Registered.data());
  HIP(hipHostUnregister(Registered.data()));
}

static void copies() {
  std::vector<int> Large = tabulate(3 << 20, [](int I) { return I; });
  Buffer<int> First(Large), Second(Large.size());
  HIP(hipMemcpy(Second, First, First.bytes(), hipMemcpyDeviceToDevice));
  HIP(hipMemsetD32(Second + 5, -1, 1001));
  std::fill_n(&Large[5], 1001, -1);
  REQUIRE(Second.read() == Large);

  int *Box;
  HIP(hipHostMalloc(&Box, 300 * 200 * sizeof(int)));
  HIP(hipMemcpy2D(Box, 300 * sizeof(int), First + 7, 1024 * sizeof(int),
                  300 * sizeof(int), 200, hipMemcpyDeviceToHost));
  REQUIRE(std::vector(Box, Box + 300 * 200) == tabulate(300 * 200, [](int I) {
            return I / 300 * 1024 + I % 300 + 7;
          }));

  void *TooMuch;
  REQUIRE(hipMalloc(&TooMuch, size_t(1) << 40) == hipErrorOutOfMemory);
  REQUIRE(hipGetLastError() == hipErrorOutOfMemory);
}

/// One buffer at two addresses.
static void virtualMemory() {
  constexpr size_t Size = 2 << 20;
  hipMemAllocationProp Kind = {};
  Kind.type = hipMemAllocationTypePinned;
  Kind.location = {hipMemLocationTypeDevice, 0};
  hipMemAccessDesc Access = {Kind.location, hipMemAccessFlagsProtReadWrite};
  hipMemGenericAllocationHandle_t Handle;
  HIP(hipMemCreate(&Handle, Size, &Kind, 0));
  std::vector<int> Values(Length, 40);
  for (uintptr_t Wanted : {0x200000000000, 0x300000000000}) {
    void *Address;
    HIP(hipMemAddressReserve(&Address, Size, 0,
                             reinterpret_cast<void *>(Wanted), 0));
    REQUIRE(reinterpret_cast<uintptr_t>(Address) == Wanted);
    HIP(hipMemMap(Address, Size, 0, Handle, 0));
    HIP(hipMemSetAccess(Address, Size, &Access, 1));
    if (Values[0] == 40)
      HIP(hipMemcpyHtoD(Address, Values.data(), Length * sizeof(int)));
    add(static_cast<int *>(Address), 1);
    HIP(hipMemcpyDtoH(Values.data(), Address, Length * sizeof(int)));
    HIP(hipMemUnmap(Address, Size));
    HIP(hipMemAddressFree(Address, Size));
  }
  HIP(hipMemRelease(Handle));
  REQUIRE(allAre(Values, 42));
}

__device__ int Counter = 10;
__constant__ int Step;

__global__ void countKernel() { Counter += Step; }

static int countBy(int Amount) {
  HIP(hipMemcpyToSymbol(Step, &Amount, sizeof(int)));
  countKernel<<<1, 1>>>();
  HIP(hipMemcpyFromSymbol(&Amount, Counter, sizeof(int)));
  return Amount;
}

static void symbols() { REQUIRE(countBy(3) == 13 && countBy(4) == 17); }

static void severalGpus() {
  int Gpus;
  HIP(hipGetDeviceCount(&Gpus));
  REQUIRE(Gpus == 3);
  for (int Round = 1; Round <= 2; ++Round) {
    for (int Gpu = 0; Gpu < Gpus; ++Gpu) {
      HIP(hipSetDevice(Gpu));
      REQUIRE(countBy(Gpu + 1) == 10 + Round * (Gpu + 1));
    }
  }
  Buffer<int> OnLast(Length);
  HIP(hipSetDevice(0));
  Buffer<int> OnFirst(std::vector<int>(Length, 4));
  HIP(hipMemcpyPeer(OnLast, 2, OnFirst, 0, OnFirst.bytes()));
  HIP(hipDeviceEnablePeerAccess(2, 0));
  add(OnLast, 1);
  HIP(hipDeviceSynchronize());
  REQUIRE(allAre(OnLast.read(), 5));
}

/// Prints the time between two events, in nanoseconds, around three launches.
static void timing() {
  Buffer<int> Values(Length);
  hipEvent_t Start, Stop;
  HIP(hipEventCreate(&Start));
  HIP(hipEventCreate(&Stop));
  HIP(hipEventRecord(Start));
  for (int Launch = 0; Launch < 3; ++Launch) {
    add(Values, 1);
    usleep(2000);
  }
  HIP(hipEventRecord(Stop));
  HIP(hipEventSynchronize(Stop));
  float Milliseconds;
  HIP(hipEventElapsedTime(&Milliseconds, Start, Stop));
  printf("%.0f ns\n", Milliseconds * 1e6);
}

static void graphs() {
  Buffer<int> Values(Length);
  hipStream_t Stream;
  hipGraph_t Graph;
  hipGraphExec_t Executable;
  HIP(hipStreamCreate(&Stream));
  HIP(hipStreamBeginCapture(Stream, hipStreamCaptureModeGlobal));
  add(Values, 1, Stream);
  add(Values, 10, Stream);
  HIP(hipStreamEndCapture(Stream, &Graph));
  HIP(hipGraphInstantiate(&Executable, Graph, nullptr, nullptr, 0));
  for (int Launch = 0; Launch < 3; ++Launch)
    HIP(hipGraphLaunch(Executable, Stream));
  HIP(hipStreamSynchronize(Stream));
  REQUIRE(allAre(Values.read(), 33));
}

/// Passes a buffer back and forth between two streams.
static void relay(int Amount) {
  constexpr int Rounds = 10;
  hipStream_t Streams[2];
  hipEvent_t Done;
  int *Host, Callbacks = 0;
  Buffer<int> Values(Length);
  HIP(hipHostMalloc(&Host, Values.bytes()));
  HIP(hipEventCreate(&Done));
  for (hipStream_t &Stream : Streams)
    HIP(hipStreamCreateWithFlags(&Stream, hipStreamNonBlocking));
  for (int Round = 0; Round < Rounds; ++Round) {
    hipStream_t Stream = Streams[Round % 2];
    add(Values, Amount, Stream);
    HIP(hipMemcpyAsync(Host, Values, Values.bytes(), hipMemcpyDefault, Stream));
    HIP(hipLaunchHostFunc(
        Stream, [](void *Count) { ++*static_cast<int *>(Count); }, &Callbacks));
    HIP(hipEventRecord(Done, Stream));
    HIP(hipStreamWaitEvent(Streams[1 - Round % 2], Done, 0));
  }
  for (hipStream_t Stream : Streams) {
    HIP(hipStreamSynchronize(Stream));
    HIP(hipStreamDestroy(Stream));
  }
  REQUIRE(Callbacks == Rounds &&
          allAre({Host, Host + Length}, Rounds * Amount));
  HIP(hipHostFree(Host));
}

static void threads() {
  std::vector<std::thread> All =
      tabulate(8, [](int I) { return std::thread(relay, I + 1); });
  for (std::thread &Thread : All)
    Thread.join();
}

__global__ void awaitKernel(volatile int *Flag) {
  while (!*Flag)
    continue;
  *Flag = 2;
}

/// A kernel that spins must not stop other streams.
static void overlap() {
  Buffer<int> Flag(Length);
  hipStream_t Waiting, Setting;
  HIP(hipStreamCreate(&Waiting));
  HIP(hipStreamCreate(&Setting));
  awaitKernel<<<1, 1, 0, Waiting>>>(Flag);
  add(Flag, 1, Setting);
  HIP(hipDeviceSynchronize());
  REQUIRE(Flag.read()[0] == 2);
}

static void addOnce() {
  Buffer<int> Values(Length);
  add(Values, 6);
  REQUIRE(allAre(Values.read(), 6));
}

static void inChild(void (*Work)()) {
  pid_t Child = fork();
  if (Child == 0) {
    Work();
    _exit(0);
  }
  int Status;
  REQUIRE(waitpid(Child, &Status, 0) == Child && Status == 0);
}

static void processes() {
  inChild(addOnce);
  addOnce();
  inChild([] {});
  HIP(hipDeviceReset());
  addOnce();
}

extern "C" __global__ void printKernel() {
  if (threadIdx.x % 64 == 1)
    printf("%s %d %.2f\n", "thread", int(threadIdx.x), threadIdx.x / 4.0);
}

static void print() { printKernel<<<1, 128>>>(); }

int main(int Count, char **Arguments) {
  return runCase(Count, Arguments,
                 {{"hostMemory", hostMemory},
                  {"copies", copies},
                  {"virtualMemory", virtualMemory},
                  {"symbols", symbols},
                  {"severalGpus", severalGpus},
                  {"timing", timing},
                  {"graphs", graphs},
                  {"threads", threads},
                  {"overlap", overlap},
                  {"processes", processes},
                  {"print", print}});
}
