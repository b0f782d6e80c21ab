// Solves many small, diagonally dominant systems, as in implicit chemistry:
// each thread factors its own in a private matrix.

#include "kernels/Harness.h"

constexpr int MaxUnknowns = 10;

__global__ void denseSolve(const double *Matrices, const double *RightSides,
                           double *Solutions, int Systems, int M) {
  int System = blockIdx.x * blockDim.x + threadIdx.x;
  if (System >= Systems)
    return;
  double A[MaxUnknowns][MaxUnknowns], X[MaxUnknowns];
  for (int I = 0; I < M; ++I) {
    X[I] = RightSides[System * M + I];
    for (int J = 0; J < M; ++J)
      A[I][J] = Matrices[(System * M + I) * M + J];
  }
  for (int K = 0; K < M; ++K) {
    A[K][K] = 1 / A[K][K];
    for (int I = K + 1; I < M; ++I) {
      double Factor = A[I][K] * A[K][K];
      for (int J = K + 1; J < M; ++J)
        A[I][J] -= Factor * A[K][J];
      X[I] -= Factor * X[K];
    }
  }
  for (int I = M - 1; I >= 0; --I) {
    for (int J = I + 1; J < M; ++J)
      X[I] -= A[I][J] * X[J];
    X[I] *= A[I][I];
    Solutions[System * M + I] = X[I];
  }
}

#ifndef __HIPCC_RTC__
WORKLOAD(denseSolve) {
  int Systems = R.batch("systems", 10000, 300000), M = R.size("m", 5, 3, 8);
  std::vector<double> A(Systems * M * M), B(Systems * M), Reference(B.size());
  for (double &X : Reference)
    X = R.uniform(-1, 1);
  for (int Row = 0; Row < Systems * M; ++Row)
    for (int J = 0; J < M; ++J) {
      A[Row * M + J] = R.uniform(-1, 1) + (J == Row % M ? M + 1 : 0);
      B[Row] += A[Row * M + J] * Reference[Row / M * M + J];
    }
  auto Solutions = R.zeros<double>(Systems * M);
  R.launch(KERNEL(denseSolve), {kernels::ceilDiv(Systems, 128), 128})(
      R.upload(A).Device, R.upload(B).Device, Solutions.Device, Systems, M);
  R.expect(Solutions, Reference, 1e-12);
}
#endif
