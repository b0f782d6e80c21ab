// Counts values into bins with atomics, first in shared memory.

#include "kernels/Harness.h"

__global__ void histogram(const float *Values, size_t Count, float Low,
                          float High, int Bins, unsigned *Totals) {
  extern __shared__ unsigned Counts[];
  for (int Bin = threadIdx.x; Bin < Bins; Bin += blockDim.x)
    Counts[Bin] = 0;
  __syncthreads();
  float Scale = Bins / (High - Low);
  for (size_t I = blockIdx.x * blockDim.x + threadIdx.x; I < Count;
       I += blockDim.x * gridDim.x)
    if (Values[I] >= Low && Values[I] < High)
      atomicAdd(&Counts[min(int((Values[I] - Low) * Scale), Bins - 1)], 1u);
  __syncthreads();
  for (int Bin = threadIdx.x; Bin < Bins; Bin += blockDim.x)
    atomicAdd(&Totals[Bin], Counts[Bin]);
}

#ifndef __HIPCC_RTC__
WORKLOAD(histogram) {
  int Count = R.batch("count", 300000, 12000000),
      Bins = R.size("bins", 100, 16, 600);
  auto Values = R.random<float>(Count, -0.1, 2.1);
  auto Totals = R.zeros<unsigned>(Bins);
  R.launch(KERNEL(histogram),
           {kernels::ceilDiv(Count, 4096), 256, Bins * sizeof(unsigned)})(
      Values.Device, Count, 0.0f, 2.0f, Bins, Totals.Device);

  std::vector<double> Reference(Bins);
  for (float Value : Values)
    if (Value >= 0 && Value < 2)
      ++Reference[std::min(int(Value * (Bins / 2.0f)), Bins - 1)];
  R.expect(Totals, Reference);
}
#endif
