// C = Alpha * A * op(B) + Beta * C, through square tiles in shared memory.

#include "kernels/Harness.h"

constexpr int GemmTile = 16;

__global__ void gemm(int M, int N, int K, float Alpha, const float *A, int Lda,
                     const float *B, int Ldb, bool TransposeB, float Beta,
                     float *C, int Ldc) {
  __shared__ float TileA[GemmTile][GemmTile], TileB[GemmTile][GemmTile];
  int X = threadIdx.x, Y = threadIdx.y;
  int Row = blockIdx.y * GemmTile + Y, Column = blockIdx.x * GemmTile + X;
  float Sum = 0;
  for (int Start = 0; Start < K; Start += GemmTile) {
    TileA[Y][X] = Row < M && Start + X < K ? A[Row * Lda + Start + X] : 0;
    if (Column < N && Start + Y < K)
      TileB[Y][X] = TransposeB ? B[Column * Ldb + Start + Y]
                               : B[(Start + Y) * Ldb + Column];
    else
      TileB[Y][X] = 0;
    __syncthreads();
    for (int I = 0; I < GemmTile; ++I)
      Sum += TileA[Y][I] * TileB[I][X];
    __syncthreads();
  }
  if (Row < M && Column < N) {
    float &Result = C[Row * Ldc + Column];
    Result = Beta == 0 ? Alpha * Sum : Alpha * Sum + Beta * Result;
  }
}

#ifndef __HIPCC_RTC__
WORKLOAD(gemm) {
  int M = R.batch("m", 192, 1024), N = R.size("n", 128, 70, 200, 4);
  int K = R.size("k", 96, 40, 160, 3);
  auto A = R.random<float>(M * K), B = R.random<float>(K * N);
  auto C = R.zeros<float>(M * N);
  dim3 Grid(kernels::ceilDiv(N, GemmTile), kernels::ceilDiv(M, GemmTile));
  R.launch(KERNEL(gemm), {Grid, dim3(GemmTile, GemmTile)})(
      M, N, K, 1.0f, A.Device, K, B.Device, N, false, 0.0f, C.Device, N);

  std::vector<double> Reference(M * N);
  for (int I = 0; I < M * N; ++I)
    for (int J = 0; J < K; ++J)
      Reference[I] += double(A[I / N * K + J]) * B[J * N + I % N];
  R.expect(C, Reference, 1e-4);
}
#endif
