// Small kernels that each measure one property of a GPU's memory, between HIP
// events. Each argument is one measurement, and gives one line of output:
//
//   latency,KIB            cycles for each load of a chain through a buffer
//   KIND,THREADS,KIB       GB/s of read, write, scale or triad, with two blocks
//                          of THREADS on each unit, over arrays of KIB each; 0
//                          stands for arrays that no cache has seen
//   float,N and double,N   bytes a cycle from the L1, with lanes N elements
//   apart launch,COUNT           microseconds for each of COUNT small launches

#include <cstdio>
#include <cstdlib>
#include <hip/hip_runtime.h>
#include <string>

static void check(hipError_t Status) {
  if (Status == hipSuccess)
    return;
  fprintf(stderr, "microbenchmarks: %s\n", hipGetErrorString(Status));
  exit(1);
}

/// Never freed, so that a new array is in no cache.
template <typename T> static T *allocate(size_t Count) {
  T *Array;
  check(hipMalloc(&Array, Count * sizeof(T)));
  return Array;
}

template <typename F> static double microsecondsOf(F Work) {
  hipEvent_t Start, Stop;
  check(hipEventCreate(&Start));
  check(hipEventCreate(&Stop));
  check(hipEventRecord(Start));
  Work();
  check(hipEventRecord(Stop));
  check(hipEventSynchronize(Stop));
  float Milliseconds;
  check(hipEventElapsedTime(&Milliseconds, Start, Stop));
  return 1e3 * Milliseconds;
}

__global__ void nothing() {}

/// Without what a launch and the events cost by themselves.
template <typename F> static double netMicrosecondsOf(F Work) {
  return microsecondsOf(Work) - microsecondsOf([] { nothing<<<1, 1>>>(); });
}

template <typename F> static double cyclesOf(F Work) {
  int Kilohertz;
  check(hipDeviceGetAttribute(&Kilohertz, hipDeviceAttributeClockRate, 0));
  return netMicrosecondsOf(Work) * Kilohertz / 1e3;
}

struct alignas(128) Link {
  Link *Next;
};

/// Joins a power of two of links into one ring, in a scattered order.
__global__ void join(Link *Links, unsigned Count) {
  unsigned Index = blockIdx.x * blockDim.x + threadIdx.x;
  Links[Index].Next = &Links[(Index * 1664525 + 1013904223) % Count];
}

__global__ void chase(Link *Links, unsigned Steps, Link **Last) {
  Link *At = &Links[threadIdx.x];
#pragma unroll 32
  for (unsigned Step = 0; Step < Steps; ++Step)
    At = At->Next;
  *Last = At;
}

static double latency(unsigned KiB) {
  constexpr unsigned Steps = 1 << 15;
  unsigned Count = KiB * (1024 / sizeof(Link));
  auto *Links = allocate<Link>(Count);
  auto **Last = allocate<Link *>(1);
  join<<<Count / 64, 64>>>(Links, Count);
  chase<<<1, 1>>>(Links, Count, Last);
  return cyclesOf([&] { chase<<<1, 1>>>(Links, Steps, Last); }) / Steps;
}

enum Kind { Read, Write, Scale, Triad };

/// One element for each thread. The index wraps round a smaller array.
template <Kind Does>
__global__ void stream(double *A, const double *B, const double *C,
                       const double *D, unsigned Count, unsigned Length) {
  unsigned Index = blockIdx.x * blockDim.x + threadIdx.x;
  if (Index >= Count)
    return;
  if (Length < Count)
    Index %= Length;
  double Value = Does == Write   ? 1
                 : Does == Triad ? B[Index] * C[Index] + D[Index]
                                 : B[Index] * 3;
  if (Does != Read || Value == 1)
    A[Index] = Value;
}

template <Kind Does> static double bandwidth(unsigned Threads, unsigned KiB) {
  constexpr unsigned Count = 1 << 23, TwoBlocksOfLds = 24 << 10;
  constexpr unsigned Streams = Does == Triad ? 4 : Does == Scale ? 2 : 1;
  unsigned Length = KiB ? KiB * (1024 / sizeof(double)) : Count;
  double *Arrays[4];
  auto Allocate = [&] {
    for (double *&Array : Arrays)
      Array = allocate<double>(Length);
  };
  auto Launch = [&](unsigned Elements) {
    stream<Does><<<Elements / Threads, Threads, TwoBlocksOfLds>>>(
        Arrays[0], Arrays[1], Arrays[2], Arrays[3], Elements, Length);
  };
  // The first launch fills the caches: with these arrays, or with others.
  Allocate();
  Launch(KiB ? Length : Count / 4);
  if (!KiB)
    Allocate();
  return Streams * sizeof(double) * double(Count) / 1e3 /
         netMicrosecondsOf([&] { Launch(Count); });
}

constexpr int StridedLoads = 8, StridedRounds = 64;

template <typename T> __global__ void strided(T *Data, int Stride, int Zero) {
  const T *Own = Data + threadIdx.x % 64 * Stride;
  T Sum = 0;
#pragma unroll 1
  for (int Round = 0; Round < StridedRounds; ++Round, Own += Zero)
    for (int Load = 0; Load < StridedLoads; ++Load)
      Sum += Own[4 * Load];
  if (Sum == 1)
    *Data = Sum;
}

template <typename T> static double bytesPerCycle(int Stride) {
  constexpr int Threads = 1024;
  T *Data = allocate<T>(64 * Stride + 4 * StridedLoads);
  auto Launch = [&] { strided<<<1, Threads>>>(Data, Stride, 0); };
  Launch();
  return sizeof(T) * Threads * StridedLoads * StridedRounds / cyclesOf(Launch);
}

static double launch(unsigned Count) {
  auto *Data = allocate<double>(1024);
  auto Launch = [&] {
    for (unsigned Index = 0; Index < Count; ++Index)
      stream<Scale><<<4, 256>>>(Data, Data, Data, Data, 1024, 1024);
  };
  Launch();
  return microsecondsOf(Launch) / Count;
}

static double measure(const char *Case) {
  char Word[16] = "";
  unsigned First = 0, Second = 0;
  sscanf(Case, "%15[a-z],%u,%u", Word, &First, &Second);
  std::string Name = First ? Word : "";
  if (Name == "latency")
    return latency(First);
  if (Name == "read")
    return bandwidth<Read>(First, Second);
  if (Name == "write")
    return bandwidth<Write>(First, Second);
  if (Name == "scale")
    return bandwidth<Scale>(First, Second);
  if (Name == "triad")
    return bandwidth<Triad>(First, Second);
  if (Name == "float")
    return bytesPerCycle<float>(First);
  if (Name == "double")
    return bytesPerCycle<double>(First);
  if (Name == "launch")
    return launch(First);
  fprintf(stderr, "microbenchmarks: no measurement is called '%s'\n", Case);
  exit(2);
}

int main(int Count, char **Arguments) {
  nothing<<<1, 1>>>();
  for (int Index = 1; Index < Count; ++Index)
    printf("%g\n", measure(Arguments[Index]));
}
