// The seven-point Laplacian of a 3-D grid, with one thread for each point.

#include "kernels/Harness.h"

__global__ void laplacian(const double *U, double *F, int NX, int NY, int NZ,
                          double InverseSquare) {
  int X = blockIdx.x * blockDim.x + threadIdx.x;
  int Y = blockIdx.y * blockDim.y + threadIdx.y, Z = blockIdx.z;
  if (X == 0 || X >= NX - 1 || Y == 0 || Y >= NY - 1 || Z == 0 || Z >= NZ - 1)
    return;
  int Plane = NX * NY, I = Z * Plane + Y * NX + X;
  F[I] = InverseSquare * (U[I - 1] + U[I + 1] + U[I - NX] + U[I + NX] +
                          U[I - Plane] + U[I + Plane] - 6 * U[I]);
}

#ifndef __HIPCC_RTC__
WORKLOAD(laplacian) {
  int NZ = R.batch("nz", 12, 64), NY = R.size("ny", 32, 20, 50, 8);
  int NX = R.size("nx", 128, 70, 200, 2), Plane = NX * NY;
  auto U = R.random<double>(Plane * NZ), F = R.zeros<double>(U.size());
  dim3 Grid(kernels::ceilDiv(NX, 64), kernels::ceilDiv(NY, 4), NZ);
  R.launch(KERNEL(laplacian), {Grid, dim3(64, 4)})(U.Device, F.Device, NX, NY,
                                                   NZ, 4.0);

  std::vector<double> Reference(U.size());
  for (int Z = 1; Z < NZ - 1; ++Z)
    for (int Y = 1; Y < NY - 1; ++Y)
      for (int X = 1; X < NX - 1; ++X)
        for (int Step : {1, NX, Plane}) {
          int I = Z * Plane + Y * NX + X;
          Reference[I] += 4 * (U[I - Step] - 2 * U[I] + U[I + Step]);
        }
  R.expect(F, Reference, 1e-12);
}
#endif
