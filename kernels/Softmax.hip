// Softmax over rows: one wave for each row, reduced with shuffles.

#include "kernels/Harness.h"

__global__ void softmax(const float *In, float *Out, int Rows, int Width,
                        float Scale, bool TakeLog) {
  int Row = blockIdx.x * blockDim.y + threadIdx.y;
  if (Row >= Rows)
    return;
  In += Row * Width;
  Out += Row * Width;
  float Max = -3.4e38f;
  for (int I = threadIdx.x; I < Width; I += warpSize)
    Max = fmaxf(Max, In[I] * Scale);
  for (int Step = warpSize / 2; Step > 0; Step /= 2)
    Max = fmaxf(Max, __shfl_xor(Max, Step));
  float Sum = 0;
  for (int I = threadIdx.x; I < Width; I += warpSize)
    Sum += __expf(In[I] * Scale - Max);
  for (int Step = warpSize / 2; Step > 0; Step /= 2)
    Sum += __shfl_xor(Sum, Step);
  for (int I = threadIdx.x; I < Width; I += warpSize) {
    float Shifted = In[I] * Scale - Max;
    Out[I] = TakeLog ? Shifted - __logf(Sum) : __expf(Shifted) / Sum;
  }
}

#ifndef __HIPCC_RTC__
WORKLOAD(softmax) {
  int Rows = R.batch("rows", 591, 18912), Width = R.size("width", 197, 50, 400);
  auto In = R.random<float>(Rows * Width, -20, 20);
  auto Out = R.zeros<float>(Rows * Width);
  R.launch(KERNEL(softmax), {kernels::ceilDiv(Rows, 4), dim3(R.warpSize(), 4)})(
      In.Device, Out.Device, Rows, Width, 0.125f, false);

  std::vector<double> Reference(In.size());
  for (int Start = 0; Start < Rows * Width; Start += Width) {
    double Sum = 0;
    for (int I = Start; I < Start + Width; ++I)
      Sum += Reference[I] = std::exp(In[I] / 8.0);
    for (int I = Start; I < Start + Width; ++I)
      Reference[I] /= Sum;
  }
  R.expect(Out, Reference, 1e-6);
}
#endif
