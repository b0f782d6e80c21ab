// Rotary position embedding of half-precision heads, from a table of angles.

#include "kernels/Harness.h"

__global__ void rotary(const __half *In, const float *Cosines,
                       const float *Sines, __half *Out, int Batch, int Tokens,
                       int Heads, int Depth, bool Interleaved) {
  int Pairs = Depth / 2;
  int Index = blockIdx.x * blockDim.x + threadIdx.x;
  if (Index >= Batch * Tokens * Heads * Pairs)
    return;
  int Pair = Index % Pairs, Head = Index / Pairs;
  int Token = Head / Heads % Tokens;
  int First = Head * Depth + (Interleaved ? 2 * Pair : Pair);
  int Second = First + (Interleaved ? 1 : Pairs);
  float Cos = Cosines[Token * Pairs + Pair], Sin = Sines[Token * Pairs + Pair];
  float X = __half2float(In[First]), Y = __half2float(In[Second]);
  Out[First] = __float2half(X * Cos - Y * Sin);
  Out[Second] = __float2half(X * Sin + Y * Cos);
}

#ifndef __HIPCC_RTC__
WORKLOAD(rotary) {
  int Batch = R.batch("batch", 2, 160), Tokens = R.size("tokens", 77, 40, 128);
  int Heads = R.size("heads", 8, 4, 12), Pairs = R.size("pairs", 32, 16, 48);
  int Count = Batch * Tokens * Heads * Pairs;
  auto In = R.random<__half>(2 * Count), Out = R.zeros<__half>(2 * Count);
  auto Cos = R.random<float>(Tokens * Pairs);
  auto Sin = R.random<float>(Tokens * Pairs);
  R.launch(KERNEL(rotary), {kernels::ceilDiv(Count, 256), 256})(
      In.Device, Cos.Device, Sin.Device, Out.Device, Batch, Tokens, Heads,
      2 * Pairs, false);

  std::vector<double> Reference(2 * Count);
  for (int Head = 0; Head < Batch * Tokens * Heads; ++Head)
    for (int P = 0; P < Pairs; ++P) {
      int I = 2 * Pairs * Head + P, Angle = Head / Heads % Tokens * Pairs + P;
      double X = In[I], Y = In[I + Pairs];
      Reference[I] = X * Cos[Angle] - Y * Sin[Angle];
      Reference[I + Pairs] = X * Sin[Angle] + Y * Cos[Angle];
    }
  R.expect(Out, Reference, 1e-3);
}
#endif
