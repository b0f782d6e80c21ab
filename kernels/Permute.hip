// Makes a strided view of an N-dimensional tensor contiguous.

#include "kernels/Harness.h"

struct TensorView {
  static constexpr int MaxRank = 8;

  const float *Data;
  int Rank;
  long Sizes[MaxRank], Strides[MaxRank];
};

__global__ void permute(float *Out, TensorView In, long Count) {
  long Index = long(blockIdx.x) * blockDim.x + threadIdx.x;
  if (Index >= Count)
    return;
  long Offset = 0, Rest = Index;
  for (int D = In.Rank - 1; D >= 0; --D) {
    Offset += Rest % In.Sizes[D] * In.Strides[D];
    Rest /= In.Sizes[D];
  }
  Out[Index] = In.Data[Offset];
}

#ifndef __HIPCC_RTC__
WORKLOAD(permute) {
  int Batch = R.batch("batch", 3, 128), Tokens = R.size("tokens", 49, 20, 70);
  int Heads = R.size("heads", 12, 4, 16), Depth = R.size("depth", 32, 16, 48);
  int Count = Batch * Tokens * Heads * Depth;
  auto In = R.random<float>(Count);
  auto Out = R.zeros<float>(Count);
  TensorView View{In.Device,
                  4,
                  {Batch, Heads, Tokens, Depth},
                  {Tokens * Heads * Depth, Depth, Heads * Depth, 1}};
  R.launch(KERNEL(permute), {kernels::ceilDiv(Count, 256), 256})(Out.Device,
                                                                 View, Count);

  std::vector<double> Reference;
  for (int B = 0; B < Batch; ++B)
    for (int H = 0; H < Heads; ++H)
      for (int T = 0; T < Tokens; ++T)
        for (int D = 0; D < Depth; ++D)
          Reference.push_back(In[((B * Tokens + T) * Heads + H) * Depth + D]);
  R.expect(Out, Reference);
}
#endif
