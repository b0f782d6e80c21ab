// Right values from the passes that change which threads share a wave, and from
// those that work across its lanes.

#include "kernels/Harness.h"
#include <numeric>

namespace {

/// No power of two, so the last packed wave has blocks to spare.
constexpr int Blocks = 1003;

template <typename T>
std::vector<double> sumsOf(const std::vector<T> &Values, int Length) {
  std::vector<double> Sums(Values.size() / Length);
  for (size_t I = 0; I < Values.size(); ++I)
    Sums[I / Length] += Values[I];
  return Sums;
}

template <int Width> __device__ int sumInFirstLane(int Value) {
  for (int Step = Width / 2; Step > 0; Step /= 2)
    Value += __shfl_down(Value, Step);
  return Value;
}

} // namespace

// Packed blocks

/// Each block has its own trips, barriers, static LDS and dynamic LDS.
__global__ void packedRotations(const int *In, int *Out) {
  __shared__ int Fixed[6];
  extern __shared__ int Sized[];
  unsigned Own = threadIdx.y * 3 + threadIdx.x;
  Fixed[Own] = In[blockIdx.x * 6 + Own];
  for (unsigned Turn = 0; Turn < blockIdx.x % 5; ++Turn) {
    __syncthreads();
    Sized[Own] = Fixed[(Own + 1) % 6];
    __syncthreads();
    Fixed[Own] = Sized[Own];
  }
  Out[blockIdx.x * 6 + Own] = Fixed[Own];
}

WORKLOAD(packedRotations) {
  auto In = R.random<int>(Blocks * 6, 0, 1000);
  auto Out = R.zeros<int>(Blocks * 6);
  R.launch(KERNEL(packedRotations),
           {Blocks, dim3(3, 2), 6 * sizeof(int)})(In.Device, Out.Device);
  std::vector<double> Wanted(In.size());
  for (int I = 0; I < Blocks * 6; ++I)
    Wanted[I] = In[I / 6 * 6 + (I + I / 6 % 5) % 6];
  R.expect(Out, Wanted);
}

__global__ void packedSingleThreads(int *Out) {
  Out[blockIdx.y * gridDim.x + blockIdx.x] = 7 * blockIdx.y + blockIdx.x;
}

WORKLOAD(packedSingleThreads) {
  auto Out = R.zeros<int>(2 * Blocks + 64);
  R.launch(KERNEL(packedSingleThreads), {dim3(2, Blocks), 1})(Out.Device);
  std::vector<double> Wanted(Out.size());
  for (int I = 0; I < 2 * Blocks; ++I)
    Wanted[I] = 7 * (I / 2) + I % 2;
  R.expect(Out, Wanted);
}

/// The first step reads lanes that the block does not have.
__global__ void packedWarpSums(const int *In, int *Out) {
  int Sum = sumInFirstLane<64>(In[blockIdx.x * 32 + threadIdx.x]);
  if (threadIdx.x == 0)
    Out[blockIdx.x] = Sum;
}

WORKLOAD(packedWarpSums) {
  auto In = R.random<int>(Blocks * 32, 0, 1000);
  auto Out = R.zeros<int>(Blocks);
  R.launch(KERNEL(packedWarpSums), {Blocks, 32})(In.Device, Out.Device);
  R.expect(Out, sumsOf(In, 32));
}

// Shuffles of merged threads

__global__ void mergedBlockSums(const int *In, float *Total) {
  __shared__ int OfWave[4];
  int Sum = sumInFirstLane<64>(In[blockIdx.x * 256 + threadIdx.x]);
  if (threadIdx.x % 64 == 0)
    OfWave[threadIdx.x / 64] = Sum;
  __syncthreads();
  if (threadIdx.x == 0)
    atomicAdd(Total, float(OfWave[0] + OfWave[1] + OfWave[2] + OfWave[3]));
}

WORKLOAD(mergedBlockSums) {
  auto In = R.random<int>(64 * 256, 0, 1000);
  auto Total = R.zeros<float>(1);
  R.launch(KERNEL(mergedBlockSums), {64, 256})(In.Device, Total.Device);
  R.expect(Total, sumsOf(In, 64 * 256));
}

/// Each thread gets the sum so far, less that of all its 32.
__global__ void mergedScans(const int *In, int *Out) {
  unsigned I = blockIdx.x * blockDim.x + threadIdx.x;
  int Sum = In[I];
  for (unsigned Step = 1; Step < 32; Step *= 2)
    if (int Below = __shfl_up(Sum, Step, 32); threadIdx.x % 32 >= Step)
      Sum += Below;
  Out[I] = Sum - __shfl(Sum, 31, 32);
}

WORKLOAD(mergedScans) {
  auto In = R.random<int>(64 * 256, 0, 1000);
  auto Out = R.zeros<int>(In.size());
  R.launch(KERNEL(mergedScans), {64, 256})(In.Device, Out.Device);
  std::vector<double> Wanted(In.size());
  for (size_t I = 0; I < In.size(); ++I)
    Wanted[I] =
        -std::accumulate(In.begin() + I + 1, In.begin() + (I / 32 + 1) * 32, 0);
  R.expect(Out, Wanted);
}

/// As rocPRIM reduces a wave.
__global__ void mergedDppSums(const int *In, int *Out) {
  unsigned I = blockIdx.x * blockDim.x + threadIdx.x;
  int Sum = In[I];
  Sum += __builtin_amdgcn_mov_dpp(Sum, 0xb1, 0xf, 0xf, false);
  Sum += __builtin_amdgcn_mov_dpp(Sum, 0x4e, 0xf, 0xf, false);
  Sum += __builtin_amdgcn_mov_dpp(Sum, 0x114, 0xf, 0xf, false);
  Sum += __builtin_amdgcn_mov_dpp(Sum, 0x118, 0xf, 0xf, false);
  Sum += __builtin_amdgcn_mov_dpp(Sum, 0x142, 0xf, 0xf, false);
  Sum += __builtin_amdgcn_mov_dpp(Sum, 0x143, 0xf, 0xf, false);
  Sum = __shfl(Sum, 63);
  __builtin_amdgcn_wave_barrier();
  if (__lane_id() == 0)
    Out[I / 64] = Sum;
}

WORKLOAD(mergedDppSums) {
  auto In = R.random<int>(64 * 256, 0, 1000);
  auto Out = R.zeros<int>(256);
  R.launch(KERNEL(mergedDppSums), {64, 256})(In.Device, Out.Device);
  R.expect(Out, sumsOf(In, 64));
}

// Atomics and pairs of floats

/// The last wave is not full.
__global__ void chainedAtomics(const float *In, float *Sum, double *WideSum,
                               int N) {
  if (int I = blockIdx.x * blockDim.x + threadIdx.x; I < N) {
    atomicAdd(Sum, In[I]);
    atomicAdd(WideSum, In[I] / 3.0);
  }
}

WORKLOAD(chainedAtomics) {
  constexpr int N = 1000;
  auto In = R.random<float>(N, 0, 1);
  auto Sum = R.zeros<float>(1);
  auto WideSum = R.zeros<double>(1);
  R.launch(KERNEL(chainedAtomics), {4, 256})(In.Device, Sum.Device,
                                             WideSum.Device, N);
  R.expect(Sum, sumsOf(In, N), 1e-5);
  R.expect(WideSum, {sumsOf(In, N)[0] / 3}, 1e-12);
}

namespace {
__host__ __device__ float bump(float X) {
  float Y = X * X - 0.3F;
  return (Y * Y + 1.5F) * (Y - X) * Y;
}
} // namespace

__global__ void pairedIterations(const float *In, float *Out, int N) {
  float Sum = 0;
  for (int K = 0; K < N; ++K)
    Sum += bump(In[K * 64 + threadIdx.x]);
  Out[threadIdx.x] = Sum;
}

WORKLOAD(pairedIterations) {
  constexpr int N = 101;
  auto In = R.random<float>(N * 64);
  auto Out = R.zeros<float>(64);
  R.launch(KERNEL(pairedIterations), {1, 64})(In.Device, Out.Device, N);
  std::vector<double> Wanted(64);
  for (int I = 0; I < N * 64; ++I)
    Wanted[I % 64] += bump(In[I]);
  R.expect(Out, Wanted, 1e-4);
}
