// One Chebyshev step for a tridiagonal system, as four light kernels. Each is
// so short that its launch is much of its time.

#include "kernels/Harness.h"

__global__ void solverResidual(int Count, const double *Diagonal,
                               const double *X, const double *B, double *R) {
  int I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I < Count)
    R[I] = B[I] - Diagonal[I] * X[I] + (I > 0 ? X[I - 1] : 0) +
           (I + 1 < Count ? X[I + 1] : 0);
}

__global__ void solverPrecondition(int Count, const double *Diagonal,
                                   const double *R, double *Z) {
  int I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I < Count)
    Z[I] = R[I] / Diagonal[I];
}

__global__ void solverDirection(int Count, double Beta, const double *Z,
                                double *P) {
  int I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I < Count)
    P[I] = Z[I] + Beta * P[I];
}

__global__ void solverUpdate(int Count, double Alpha, const double *P,
                             double *X) {
  int I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I < Count)
    X[I] += Alpha * P[I];
}

#ifndef __HIPCC_RTC__
WORKLOAD(solver) {
  int Count = R.batch("unknowns", 16384, 262144);
  auto Diagonal = R.random<double>(Count, 3, 4), B = R.random<double>(Count);
  auto X = R.random<double>(Count), P = R.random<double>(Count);
  auto Residual = R.zeros<double>(Count), Z = R.zeros<double>(Count);
  kernels::Shape Sizes(kernels::ceilDiv(Count, 256), 256);
  R.beginStep();
  R.launch(KERNEL(solverResidual), Sizes)(Count, Diagonal.Device, X.Device,
                                          B.Device, Residual.Device);
  R.launch(KERNEL(solverPrecondition), Sizes)(Count, Diagonal.Device,
                                              Residual.Device, Z.Device);
  R.launch(KERNEL(solverDirection), Sizes)(Count, 0.25, Z.Device, P.Device);
  R.launch(KERNEL(solverUpdate), Sizes)(Count, 0.75, P.Device, X.Device);

  std::vector<double> Reference(Count);
  for (int I = 0; I < Count; ++I) {
    double Neighbours = (I ? X[I - 1] : 0) + (I + 1 < Count ? X[I + 1] : 0);
    double Jacobi = (B[I] + Neighbours) / Diagonal[I] - X[I];
    Reference[I] = X[I] + 0.75 * (Jacobi + 0.25 * P[I]);
  }
  R.expect(X, Reference, 1e-12);
}
#endif
