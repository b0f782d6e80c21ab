// Y += A * X: two loads and a store, with next to nothing around them.

#include "kernels/Harness.h"

__global__ void saxpy(int Count, float A, const float *X, float *Y) {
  int Index = blockIdx.x * blockDim.x + threadIdx.x;
  if (Index < Count)
    Y[Index] += A * X[Index];
}

#ifndef __HIPCC_RTC__
WORKLOAD(saxpy) {
  int Count = R.batch("count", 250000, 8000000);
  auto X = R.random<float>(Count), Y = R.random<float>(Count);
  R.launch(KERNEL(saxpy), {kernels::ceilDiv(Count, 256), 256})(
      Count, 2.5f, X.Device, Y.Device);

  std::vector<double> Reference(Count);
  for (int I = 0; I < Count; ++I)
    Reference[I] = Y[I] + 2.5 * X[I];
  R.expect(Y, Reference, 1e-6);
}
#endif
