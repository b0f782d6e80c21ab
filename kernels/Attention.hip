// Sliding-window attention with an online softmax: one thread for each query,
// which keeps it and its result in private arrays.

#include "kernels/Harness.h"

constexpr int MaxHeadDepth = 64;

__global__ void attention(const float *Q, const float *K, const float *V,
                          float *Out, int Tokens, int Depth, int Window) {
  int Token = blockIdx.x * blockDim.x + threadIdx.x;
  if (Token >= Tokens)
    return;
  int First = blockIdx.y * Tokens;
  float Query[MaxHeadDepth], Result[MaxHeadDepth];
  for (int D = 0; D < Depth; ++D) {
    Query[D] = Q[(First + Token) * Depth + D] * rsqrtf(Depth);
    Result[D] = 0;
  }
  float Max = -3.4e38f, Sum = 0;
  for (int Key = max(0, Token - Window + 1); Key <= Token; ++Key) {
    float Score = 0;
    for (int D = 0; D < Depth; ++D)
      Score += Query[D] * K[(First + Key) * Depth + D];
    float NewMax = fmaxf(Max, Score);
    float Decay = __expf(Max - NewMax), Weight = __expf(Score - NewMax);
    for (int D = 0; D < Depth; ++D)
      Result[D] = Result[D] * Decay + Weight * V[(First + Key) * Depth + D];
    Sum = Sum * Decay + Weight;
    Max = NewMax;
  }
  float Inverse = 1 / Sum;
  for (int D = 0; D < Depth; ++D)
    Out[(First + Token) * Depth + D] = Result[D] * Inverse;
}

#ifndef __HIPCC_RTC__
WORKLOAD(attention) {
  int Heads = R.batch("heads", 32, 384),
      Tokens = R.size("tokens", 256, 100, 300);
  int Depth = R.size("depth", 16, 8, 32), Window = R.size("window", 12, 4, 16);
  int Count = Heads * Tokens * Depth;
  auto Q = R.random<float>(Count), K = R.random<float>(Count);
  auto V = R.random<float>(Count), Out = R.zeros<float>(Count);
  R.launch(KERNEL(attention), {dim3(kernels::ceilDiv(Tokens, 64), Heads), 64})(
      Q.Device, K.Device, V.Device, Out.Device, Tokens, Depth, Window);

  std::vector<double> Reference(Count);
  for (int Row = 0; Row < Heads * Tokens; ++Row) {
    double Sum = 0, *Result = &Reference[Row * Depth];
    for (int Key = Row - std::min(Window - 1, Row % Tokens); Key <= Row;
         ++Key) {
      double Score = 0;
      for (int D = 0; D < Depth; ++D)
        Score += double(Q[Row * Depth + D]) * K[Key * Depth + D];
      double Weight = std::exp(Score / std::sqrt(Depth));
      Sum += Weight;
      for (int D = 0; D < Depth; ++D)
        Result[D] += Weight * V[Key * Depth + D];
    }
    for (int D = 0; D < Depth; ++D)
      Result[D] /= Sum;
  }
  R.expect(Out, Reference, 1e-4);
}
#endif
