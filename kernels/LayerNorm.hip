// Layer normalization: one block for each row, with a tree reduction in
// dynamic shared memory.

#include "kernels/Harness.h"

__device__ inline float blockSum(float Value) {
  extern __shared__ float Partial[];
  Partial[threadIdx.x] = Value;
  __syncthreads();
  for (unsigned Step = blockDim.x / 2; Step > 0; Step /= 2) {
    if (threadIdx.x < Step)
      Partial[threadIdx.x] += Partial[threadIdx.x + Step];
    __syncthreads();
  }
  float Sum = Partial[0];
  __syncthreads();
  return Sum;
}

__global__ void layerNorm(const float *In, const float *Gamma,
                          const float *Beta, float *Out, int Width,
                          float Epsilon) {
  const float *Row = In + size_t(blockIdx.x) * Width;
  float Sum = 0;
  for (int I = threadIdx.x; I < Width; I += blockDim.x)
    Sum += Row[I];
  float Mean = blockSum(Sum) / Width;
  float Squares = 0;
  for (int I = threadIdx.x; I < Width; I += blockDim.x)
    Squares += (Row[I] - Mean) * (Row[I] - Mean);
  float Scale = rsqrtf(blockSum(Squares) / Width + Epsilon);
  for (int I = threadIdx.x; I < Width; I += blockDim.x)
    Out[size_t(blockIdx.x) * Width + I] =
        (Row[I] - Mean) * Scale * Gamma[I] + Beta[I];
}

#ifndef __HIPCC_RTC__
WORKLOAD(layerNorm) {
  int Rows = R.batch("rows", 128, 4096),
      Width = R.size("width", 768, 200, 1100);
  auto In = R.random<float>(Rows * Width);
  auto Gamma = R.random<float>(Width), Beta = R.random<float>(Width);
  auto Out = R.zeros<float>(Rows * Width);
  R.launch(KERNEL(layerNorm), {Rows, 256, 256 * sizeof(float)})(
      In.Device, Gamma.Device, Beta.Device, Out.Device, Width, 1e-5f);

  std::vector<double> Reference;
  for (int Row = 0; Row < Rows; ++Row) {
    const float *X = &In[Row * Width];
    double Mean = 0, Square = 0;
    for (int I = 0; I < Width; ++I) {
      Mean += double(X[I]) / Width;
      Square += double(X[I]) * X[I] / Width;
    }
    double Deviation = std::sqrt(Square - Mean * Mean + 1e-5);
    for (int I = 0; I < Width; ++I)
      Reference.push_back((X[I] - Mean) / Deviation * Gamma[I] + Beta[I]);
  }
  R.expect(Out, Reference, 1e-4);
}
#endif
