// A high-order finite-difference step on a 3-D grid with a halo, passed as a
// lambda to a generic loop, in the manner of RAJA and Kokkos.

#include "kernels/Harness.h"

template <typename Body> __global__ void forAll(int Count, Body Visit) {
  int Index = blockIdx.x * blockDim.x + threadIdx.x;
  if (Index < Count)
    Visit(Index);
}

__host__ __device__ inline auto stencil(const double *In, double *Out,
                                        const double *Weights, int NX, int NY,
                                        int Radius, double Rate) {
  return [=] __device__(int Index) {
    int X = Index % NX, Y = Index / NX % NY, Z = Index / (NX * NY);
    int Row = NX + 2 * Radius, Plane = Row * (NY + 2 * Radius);
    int Centre = (Z + Radius) * Plane + (Y + Radius) * Row + X + Radius;
    double Laplacian = 3 * Weights[0] * In[Centre];
    for (int D = 1; D <= Radius; ++D)
      Laplacian +=
          Weights[D] * (In[Centre - D] + In[Centre + D] + In[Centre - D * Row] +
                        In[Centre + D * Row] + In[Centre - D * Plane] +
                        In[Centre + D * Plane]);
    Out[Centre] = In[Centre] + Rate * Laplacian;
  };
}
using StencilBody = decltype(stencil(nullptr, nullptr, nullptr, 0, 0, 0, 0));

#ifndef __HIPCC_RTC__
WORKLOAD(stencil) {
  int NZ = R.batch("nz", 30, 128), NY = R.size("ny", 36, 20, 50, 4);
  int NX = R.size("nx", 48, 20, 70, 3), Radius = R.size("radius", 2, 1, 4);
  int Row = NX + 2 * Radius, Plane = Row * (NY + 2 * Radius);
  auto In = R.random<double>(Plane * (NZ + 2 * Radius));
  auto Weights = R.random<double>(Radius + 1), Out = R.zeros<double>(In.size());
  int Count = NX * NY * NZ;
  R.launch(KERNEL(forAll<StencilBody>), {kernels::ceilDiv(Count, 256), 256})(
      Count,
      stencil(In.Device, Out.Device, Weights.Device, NX, NY, Radius, 0.1));

  std::vector<double> Reference(In.size());
  for (int Z = Radius; Z < NZ + Radius; ++Z)
    for (int Y = Radius; Y < NY + Radius; ++Y)
      for (int X = Radius; X < NX + Radius; ++X) {
        int I = Z * Plane + Y * Row + X;
        Reference[I] = In[I];
        for (int Step : {1, Row, Plane})
          for (int D = -Radius; D <= Radius; ++D)
            Reference[I] += 0.1 * Weights[std::abs(D)] * In[I + D * Step];
      }
  R.expect(Out, Reference, 1e-12);
}
#endif
