// Right values from the passes that rewrite the most. The kernels are large
// enough to fill a small GPU even when four threads become one.

#include "kernels/Harness.h"
#include <limits>
#include <numeric>

namespace {

using kernels::ceilDiv;

constexpr int Threads = 16384, PageBytes = 4096;

__device__ int globalId() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <typename F> std::vector<double> table(int Count, F Value) {
  std::vector<double> Values(Count);
  for (int I = 0; I < Count; ++I)
    Values[I] = Value(I);
  return Values;
}

} // namespace

// Merged threads

__global__ void mergedOddSize(const int *In, int *Out, int N) {
  if (int I = globalId(); I < N)
    Out[I] = 3 * In[I] + I;
}

WORKLOAD(mergedOddSize) {
  constexpr int N = Threads - 3;
  auto In = R.random<int>(N, 0, 1000);
  auto Out = R.zeros<int>(Threads);
  R.launch(KERNEL(mergedOddSize), {Threads / 256, 256})(In.Device, Out.Device,
                                                        N);
  R.expect(Out,
           table(Threads, [&](int I) { return I < N ? 3 * In[I] + I : 0; }));
}

__global__ void mergedAtPageEnds(const float *In, float *Out, int N) {
  int I = globalId();
  float Sum = In[I];
  if (I > 0)
    Sum += In[I - 1];
  if (I + 2 < N)
    Sum += In[I + 2];
  Out[I] = Sum;
}

WORKLOAD(mergedAtPageEnds) {
  static_assert(Threads * sizeof(float) % PageBytes == 0);
  auto In = R.random<float>(Threads);
  auto Out = R.zeros<float>(Threads);
  R.launch(KERNEL(mergedAtPageEnds), {Threads / 256, 256})(In.Device,
                                                           Out.Device, Threads);
  R.expect(Out, table(Threads, [&](int I) {
             return In[I] + (I > 0 ? In[I - 1] : 0) +
                    (I + 2 < Threads ? In[I + 2] : 0);
           }));
}

__global__ void mergedUnalignedTail(const int *In, int *Out, int N) {
  if (int I = globalId(); I < N)
    Out[I] = In[I] + 1;
}

WORKLOAD(mergedUnalignedTail) {
  constexpr int Skipped = 3;
  auto In = R.random<int>(Threads, 0, 1000);
  auto Out = R.zeros<int>(Threads);
  R.launch(KERNEL(mergedUnalignedTail), {Threads / 256, 256})(
      In.Device + Skipped, Out.Device + Skipped, Threads - Skipped);
  R.expect(Out,
           table(Threads, [&](int I) { return I < Skipped ? 0 : In[I] + 1; }));
}

__global__ void mergedExchange(const int *In, int *Out) {
  __shared__ int Tile[260];
  int I = globalId(), T = threadIdx.x;
  Tile[T] = In[I];
  if (T < 4)
    Tile[256 + T] = -T;
  __syncthreads();
  int Next = Tile[T + 1];
  __syncthreads();
  Tile[T] = Next;
  __syncthreads();
  Out[I] = Tile[T + 1] - Next;
}

WORKLOAD(mergedExchange) {
  auto In = R.random<int>(Threads, 0, 1000);
  auto Out = R.zeros<int>(Threads);
  R.launch(KERNEL(mergedExchange), {Threads / 256, 256})(In.Device, Out.Device);
  R.expect(Out, table(Threads, [&](int I) {
             auto Ahead = [&](int By) {
               return I % 256 + By < 256 ? In[I + By] : 0;
             };
             return Ahead(2) - Ahead(1);
           }));
}

__global__ void mergedAtomics(const int *In, int *Out, int *Bins, int N) {
  if (int I = globalId(); I < N) {
    Out[I] = In[I];
    atomicAdd(&Bins[I], In[I]);
  }
}

WORKLOAD(mergedAtomics) {
  constexpr int N = Threads - 5;
  auto In = R.random<int>(N, 0, 1000);
  auto Out = R.zeros<int>(N);
  auto Bins = R.upload(std::vector<int>(Threads, 7));
  R.launch(KERNEL(mergedAtomics), {Threads / 256, 256})(In.Device, Out.Device,
                                                        Bins.Device, N);
  R.expect(Out, {In.begin(), In.end()});
  R.expect(Bins, table(Threads, [&](int I) { return I < N ? 7 + In[I] : 7; }));
}

/// Neighbours take turns at one element, with no barrier between the turns.
__global__ void mergedTurns(const int *In, int *Out, int Turns) {
  __shared__ int Sums[64];
  int I = globalId(), T = threadIdx.x;
  if (T < 64)
    Sums[T] = 0;
  __syncthreads();
  for (int Turn = 0; Turn < Turns; ++Turn)
    if (T % 4 == Turn)
      Sums[T / 4] = Sums[T / 4] * 3 + In[I];
  __syncthreads();
  Out[I] = Sums[T / 4];
}

WORKLOAD(mergedTurns) {
  auto In = R.random<int>(Threads, 0, 1000);
  auto Out = R.zeros<int>(Threads);
  R.launch(KERNEL(mergedTurns), {Threads / 256, 256})(In.Device, Out.Device, 4);
  R.expect(Out, table(Threads, [&](int I) {
             const int *Four = &In[I & ~3];
             return 27 * Four[0] + 9 * Four[1] + 3 * Four[2] + Four[3];
           }));
}

/// The lanes of a thread combine their updates of one place.
__global__ void mergedTotals(const int *In, int *Totals) {
  int Value = In[globalId()];
  atomicAdd(Totals, Value);
  atomicSub(Totals + 1, Value);
  atomicMax(Totals + 2, Value);
}

WORKLOAD(mergedTotals) {
  auto In = R.random<int>(Threads, 0, 100000);
  auto Totals = R.zeros<int>(3);
  R.launch(KERNEL(mergedTotals), {Threads / 256, 256})(In.Device,
                                                       Totals.Device);
  double Sum = std::accumulate(In.begin(), In.end(), 0.0);
  R.expect(Totals,
           {Sum, -Sum, double(*std::max_element(In.begin(), In.end()))});
}

__global__ void mergedPlane(const float *In, float *Out, int Width,
                            int Height) {
  int X = globalId(), Y = blockIdx.y * blockDim.y + threadIdx.y;
  if (X >= Width || Y >= Height)
    return;
  int At = Y * Width + X;
  Out[At] = In[At] + (Y > 0 ? In[At - Width] : 0);
}

WORKLOAD(mergedPlane) {
  constexpr int Width = 132, Height = 125;
  auto In = R.random<float>(Width * Height);
  auto Out = R.zeros<float>(Width * Height);
  R.launch(KERNEL(mergedPlane),
           {dim3(ceilDiv(Width, 16), ceilDiv(Height, 16)), dim3(16, 16)})(
      In.Device, Out.Device, Width, Height);
  R.expect(Out, table(Width * Height, [&](int I) {
             return In[I] + (I >= Width ? In[I - Width] : 0);
           }));
}

/// Whole waves take each side, and meet at different barriers.
__global__ void wavesWithRoles(const int *In, int *Out) {
  __shared__ int Low[128], High[128];
  int I = globalId(), T = threadIdx.x;
  if (T < 128) {
    Low[T] = In[I];
    __syncthreads();
    Out[I] = High[T] + 1;
  } else {
    High[T - 128] = 2 * In[I];
    __syncthreads();
    Out[I] = 3 * Low[T - 128];
  }
}

WORKLOAD(wavesWithRoles) {
  auto In = R.random<int>(Threads, 0, 1000);
  auto Out = R.zeros<int>(Threads);
  R.launch(KERNEL(wavesWithRoles), {Threads / 256, 256})(In.Device, Out.Device);
  R.expect(Out, table(Threads, [&](int I) {
             return I & 128 ? 3 * In[I - 128] : 2 * In[I + 128] + 1;
           }));
}

// Merged blocks

/// There is no bounds check, and the last new block is not full.
__global__ void mergedSmallBlocks(const int *In, int *Out) {
  int I = globalId();
  Out[I] = In[I] - I;
}

WORKLOAD(mergedSmallBlocks) {
  constexpr int Blocks = 701, Block = 24, N = Blocks * Block;
  auto In = R.random<int>(N, 0, 1000);
  auto Out = R.zeros<int>(N + 256);
  R.launch(KERNEL(mergedSmallBlocks), {Blocks, Block})(In.Device, Out.Device);
  R.expect(Out, table(N + 256, [&](int I) { return I < N ? In[I] - I : 0; }));
}

/// Each half is unsigned only while the block has its own size.
__global__ void countsBackwards(size_t *Out) {
  size_t I = size_t(gridDim.x - 1 - blockIdx.x) * blockDim.x +
             (blockDim.x - 1 - threadIdx.x);
  Out[I] = I;
}

WORKLOAD(countsBackwards) {
  auto Out = R.zeros<size_t>(Threads);
  R.launch(KERNEL(countsBackwards), {Threads / 32, 32})(Out.Device);
  R.expect(Out, table(Threads, [](int I) { return I; }));
}

// Float division

namespace {

/// Zeros, infinities, the extremes, and denormals whose quotients by an even
/// number are ties.
std::vector<float> hardDividends(kernels::Run &R) {
  using Limits = std::numeric_limits<float>;
  std::vector<float> Values = {0, Limits::infinity(), Limits::max(),
                               Limits::min()};
  for (int Count = 1; Count <= 508; ++Count)
    Values.push_back(Count * Limits::denorm_min());
  while (Values.size() < 1024)
    Values.push_back(std::ldexp(R.uniform(1, 2), int(R.uniform(-140, 127))));
  for (int I = 0; I < 1024; ++I)
    Values.push_back(-Values[I]);
  return Values;
}

/// NaNs are all alike, but zeros have signs.
__host__ __device__ unsigned bitsOf(float X) {
  return X != X ? 1U << 22 | 255U << 23 : __builtin_bit_cast(unsigned, X);
}

} // namespace

__global__ void constantDivisors(const float *In, unsigned *Out, float A,
                                 float B, float C, float D) {
  int I = globalId();
  float Divisors[] = {A, B, C, D};
  for (int K = 0; K < 4; ++K)
    Out[4 * I + K] = bitsOf(In[I] / Divisors[K]);
}

WORKLOAD(constantDivisors) {
  auto In = R.upload(hardDividends(R));
  int N = In.size();
  auto Out = R.zeros<unsigned>(4 * N);
  float By[] = {98, -6, 0.1F, 3e38F};
  R.launch(KERNEL(constantDivisors),
           {N / 256, 256})(In.Device, Out.Device, By[0], By[1], By[2], By[3]);
  R.expect(Out,
           table(4 * N, [&](int I) { return bitsOf(In[I / 4] / By[I % 4]); }));
}

__global__ void sharedDivisor(const float *In, const float *By, unsigned *Out,
                              int Count) {
  float Divisor = By[blockIdx.x];
  for (int K = 0; K < Count; ++K) {
    int I = threadIdx.x * Count + K;
    Out[blockIdx.x * blockDim.x * Count + I] = bitsOf(In[I] / Divisor);
  }
}

WORKLOAD(sharedDivisor) {
  using Limits = std::numeric_limits<float>;
  auto In = R.upload(hardDividends(R));
  auto By =
      R.upload<float>({0, -0.0F, Limits::infinity(), Limits::quiet_NaN(),
                       Limits::denorm_min(), Limits::max(), 98, -6, 14, 0.1F});
  int N = In.size(), Rows = By.size();
  auto Out = R.zeros<unsigned>(Rows * N);
  R.launch(KERNEL(sharedDivisor), {Rows, 256})(In.Device, By.Device, Out.Device,
                                               N / 256);
  R.expect(Out, table(Rows * N,
                      [&](int I) { return bitsOf(In[I % N] / By[I / N]); }));
}

/// The fourth power underflows, however large the last factor is.
__global__ void underflowingBound(const float *In, int *Out, float Tiny,
                                  float Huge) {
  int I = globalId();
  float Soft = In[I] * In[I] + Tiny;
  Out[I] = Soft * Soft * Huge < 1e-35F;
}

WORKLOAD(underflowingBound) {
  auto In = R.zeros<float>(256);
  auto Out = R.zeros<int>(256);
  R.launch(KERNEL(underflowingBound), {1, 256})(In.Device, Out.Device, 1e-30F,
                                                1e30F);
  R.expect(Out, std::vector<double>(256, 1));
}

// Shuffles

__global__ void butterflies(const int *In, int *Out, int Width) {
  int I = globalId(), Mixed = In[I];
  for (int Flip = 1; Flip < Width; Flip *= 2)
    Mixed = 3 * Mixed + __shfl_xor(Mixed, Flip, Width);
  Out[I] = Mixed + __shfl_xor(In[I], 3, Width) - __shfl_down(In[I], 1, Width);
}

WORKLOAD(butterflies) {
  constexpr int N = 256;
  int Width = R.warpSize();
  auto In = R.random<int>(N, 0, 1000);
  auto Out = R.zeros<int>(N);
  R.launch(KERNEL(butterflies), {1, N})(In.Device, Out.Device, Width);
  std::vector<double> Mixed(In.begin(), In.end());
  for (int Flip = 1; Flip < Width; Flip *= 2)
    Mixed = table(N, [&](int I) { return 3 * Mixed[I] + Mixed[I ^ Flip]; });
  R.expect(Out, table(N, [&](int I) {
             return Mixed[I] + In[I ^ 3] - In[(I + 1) % Width ? I + 1 : I];
           }));
}

// Pointers and arguments

/// End is past its allocation, and may be the start of another.
__global__ void endPointer(int *Begin, const int *End, int *Out) {
  int I = globalId(), Back = Out[I];
  int Before = End[Back];
  Begin[I] = Before + 1;
  Out[I] = Before + End[Back];
}

WORKLOAD(endPointer) {
  constexpr int N = PageBytes / sizeof(int);
  auto Data = R.random<int>(N, 0, 1000);
  std::vector<int> Backs(N);
  for (int I = 0; I < N; ++I)
    Backs[I] = I - N;
  auto Out = R.upload(Backs);
  R.launch(KERNEL(endPointer), {N / 256, 256})(Data.Device, Data.Device + N,
                                               Out.Device);
  R.expect(Out, table(N, [&](int I) { return 2 * Data[I] + 1; }));
}

/// Reaches Other from First, by a distance that the host worked out.
__global__ void farOffset(int *First, const int *Other, long Distance) {
  int I = globalId();
  int Before = Other[I];
  First[I + Distance] = Before + 1;
  First[I] = Other[I];
}

WORKLOAD(farOffset) {
  constexpr int N = PageBytes / sizeof(int);
  auto First = R.zeros<int>(N);
  auto Other = R.random<int>(N, 0, 1000);
  R.launch(KERNEL(farOffset), {N / 256, 256})(First.Device, Other.Device,
                                              Other.Device - First.Device);
  R.expect(First, table(N, [&](int I) { return Other[I] + 1; }));
}

/// Unused arguments, gaps, and more than arrive in registers.
__global__ void manyArguments(int, const int *A, int Width, const int *B,
                              double, const int *C, float, const int *D,
                              const int *E, char, const int *F, int *Out) {
  int I = globalId();
  Out[I] = A[I] + 2 * B[I] + 3 * C[I] + 4 * D[I] + 5 * E[I] + F[I / Width];
}

WORKLOAD(manyArguments) {
  constexpr int N = 256;
  auto In = R.random<int>(N + 5, 0, 1000);
  auto Out = R.zeros<int>(N);
  int *At = In.Device;
  R.launch(KERNEL(manyArguments), {1, N})(-1, At, 3, At + 1, -1, At + 2, -1,
                                          At + 3, At + 4, -1, At + 5,
                                          Out.Device);
  R.expect(Out, table(N, [&](int I) {
             return In[I] + 2 * In[I + 1] + 3 * In[I + 2] + 4 * In[I + 3] +
                    5 * In[I + 4] + In[I / 3 + 5];
           }));
}

/// Neighbours disagree on whether they are ghost cells, and each load serves
/// one masked store.
__global__ void innerCells(double *Cells, int Width, int Height, int Ghosts) {
  int Id = blockIdx.x * blockDim.x + threadIdx.x, Count = Width * Height * 4;
  int InPlane = Id - Id / (Width * Height) * Width * Height;
  int X = InPlane - InPlane / Width * Width;
  if (X >= Ghosts && X < Width - Ghosts)
    Cells[2 * Count + Id] = Cells[Id] - Cells[Count + Id];
}

WORKLOAD(innerCells) {
  constexpr int Width = 24, Height = 16, Count = Width * Height * 4;
  auto Cells = R.random<double>(3 * Count, 0, 1);
  std::vector<double> Want(Cells.begin(), Cells.end());
  for (int I = 0; I < Count; ++I)
    if (I % Width >= 3 && I % Width < Width - 3)
      Want[2 * Count + I] = Want[I] - Want[Count + I];
  R.launch(KERNEL(innerCells), {Count / 256, 256})(Cells.Device, Width, Height,
                                                   3);
  R.expect(Cells, Want);
}

// Registers

/// It spills unless it is known to have small blocks.
__global__ void manySums(const double *In, double *Out, int Trips) {
  double Sums[100] = {};
  for (int Trip = 0; Trip < Trips; ++Trip)
#pragma unroll
    for (double &Sum : Sums)
      Sum = Sum * In[Trip * 64 + threadIdx.x] + double(&Sum - Sums);
#pragma unroll
  for (int I = 0; I < 100; ++I)
    Out[I * 64 + threadIdx.x] = Sums[I];
}

// Unrolling

__host__ __device__ unsigned mixNest(const unsigned *In, unsigned Hash, int N) {
  for (int I = 0; I < N; ++I)
    for (int K = 0; K < N; ++K)
      Hash = Hash * 31 + In[(I * K) % 64];
  return Hash;
}

#define NEST_CASE(Name, Size)                                                  \
  __global__ void Name(const unsigned *In, unsigned *Out, int N) {             \
    Out[threadIdx.x] = mixNest(In, threadIdx.x, N);                            \
  }                                                                            \
  WORKLOAD(Name) {                                                             \
    auto In = R.random<unsigned>(64, 0, 1000);                                 \
    auto Out = R.zeros<unsigned>(64);                                          \
    R.launch(KERNEL(Name), {1, 64})(In.Device, Out.Device, Size);              \
    R.expect(Out,                                                              \
             table(64, [&](int I) { return mixNest(In.data(), I, Size); }));   \
  }

NEST_CASE(usualNest, 12)
NEST_CASE(tenfoldNest, 120)
