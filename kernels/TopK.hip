// Routes each token to its best experts, by insertion into a private list.

#include "kernels/Harness.h"

constexpr int MaxRoutes = 32;

__global__ void topK(const float *Scores, int *Routes, int Tokens, int Experts,
                     int K) {
  int Token = blockIdx.x * blockDim.x + threadIdx.x;
  if (Token >= Tokens)
    return;
  float Best[MaxRoutes];
  int Chosen[MaxRoutes];
  for (int I = 0; I < K; ++I) {
    Best[I] = -3.4e38f;
    Chosen[I] = -1;
  }
  for (int Expert = 0; Expert < Experts; ++Expert) {
    float Score = Scores[Token * Experts + Expert];
    if (Score <= Best[K - 1])
      continue;
    int Place = K - 1;
    for (; Place > 0 && Best[Place - 1] < Score; --Place) {
      Best[Place] = Best[Place - 1];
      Chosen[Place] = Chosen[Place - 1];
    }
    Best[Place] = Score;
    Chosen[Place] = Expert;
  }
  for (int I = 0; I < K; ++I)
    Routes[Token * K + I] = Chosen[I];
}

#ifndef __HIPCC_RTC__
WORKLOAD(topK) {
  int Tokens = R.batch("tokens", 8192, 98304),
      Experts = R.size("experts", 60, 16, 64);
  int K = R.size("k", 4, 2, 8);
  auto Scores = R.random<float>(Tokens * Experts);
  auto Routes = R.zeros<int>(Tokens * K);
  R.launch(KERNEL(topK), {kernels::ceilDiv(Tokens, 128), 128})(
      Scores.Device, Routes.Device, Tokens, Experts, K);

  std::vector<double> Reference;
  for (int Token = 0; Token < Tokens; ++Token)
    for (int I = 0; I < K; ++I) {
      float *Row = &Scores[Token * Experts];
      float *Best = std::max_element(Row, Row + Experts);
      Reference.push_back(Best - Row);
      *Best = -2;
    }
  R.expect(Routes, Reference);
}
#endif
