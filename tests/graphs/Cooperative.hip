#include "tests/graphs/Operations.h"

/// The block's size must be a power of 2.
static __device__ float sumOfBlock(float *Shared, float Own) {
  Shared[threadIdx.x] = Own;
  __syncthreads();
  for (unsigned Half = blockDim.x / 2; Half; Half /= 2) {
    if (threadIdx.x < Half)
      Shared[threadIdx.x] += Shared[threadIdx.x + Half];
    __syncthreads();
  }
  return Shared[0];
}

OPERATION(blockSums) {
  __shared__ float Shared[256];
  float Own = 0;
  for (int I = blockIdx.x * blockDim.x + threadIdx.x; I < N;
       I += gridDim.x * blockDim.x)
    Own += tame(A[I]) * tame(B[I]);
  float All = sumOfBlock(Shared, Own);
  if (threadIdx.x == 0)
    Out[blockIdx.x] = All;
}

/// A block for each row.
OPERATION(normalize) {
  extern __shared__ float Dynamic[];
  int Row = blockIdx.x * Width;
  float Own = 0;
  for (int I = threadIdx.x; I < Width; I += blockDim.x)
    Own += fabsf(tame(A[Row + I]));
  float All = sumOfBlock(Dynamic, Own) + 1;
  for (int I = threadIdx.x; I < Width; I += blockDim.x)
    Out[Row + I] = tame(A[Row + I]) / All;
}

/// A wave for each row.
OPERATION(waveRows) {
  int Row = (blockIdx.x * blockDim.x + threadIdx.x) / 64,
      Lane = threadIdx.x % 64;
  if (Row >= N / Width)
    return;
  float Own = 0;
  for (int I = Lane; I < Width; I += 64)
    Own += tame(A[Row * Width + I]) * tame(B[I]);
  for (int Step = 32; Step; Step /= 2)
    Own += __shfl_down(Own, Step);
  if (Lane == 0)
    Out[Row] = Own;
}

OPERATION(exchange) {
  int I = blockIdx.x * blockDim.x + threadIdx.x;
  float Own = I < N ? tame(A[I]) : 1;
  Own += __shfl_xor(Own, 17) * float(__popcll(__ballot(Own < 0)));
  if (I < N)
    Out[I] = Own;
}

OPERATION(histogram) {
  if (int I = blockIdx.x * blockDim.x + threadIdx.x; I < N)
    atomicAdd(reinterpret_cast<unsigned *>(Out) + __float_as_uint(A[I]) % 8, I);
}

/// Its last waves may end while the others wait for each other.
OPERATION(leaveEarly) {
  __shared__ float Shared[256];
  int I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I >= N)
    return;
  Shared[threadIdx.x] = tame(A[I]);
  __syncthreads();
  Out[I] = Shared[threadIdx.x] + Shared[threadIdx.x / 3];
}

// These two run in one wave, and rely on its lanes being in step.
OPERATION(slide) {
  if (int(threadIdx.x) + 1 < N)
    Out[threadIdx.x + 1] = A[threadIdx.x];
}
OPERATION(scatter) {
  if (int(threadIdx.x) < N)
    Out[__float_as_uint(B[threadIdx.x]) % N] = A[threadIdx.x];
}
