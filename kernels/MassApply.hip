// Applies a high-order finite-element mass operator without forming it, by sum
// factorization: one thread for each quadrilateral.

#include "kernels/Harness.h"

constexpr int MaxNodes = 8, MaxPoints = 8;

__global__ void massApply(int Elements, int Nodes, int Points,
                          const double *Basis, const double *Weights,
                          const double *In, double *Out) {
  int E = blockIdx.x * blockDim.x + threadIdx.x;
  if (E >= Elements)
    return;
  double AtPoints[MaxPoints][MaxPoints];
  for (int QY = 0; QY < Points; ++QY)
    for (int QX = 0; QX < Points; ++QX)
      AtPoints[QY][QX] = 0;
  for (int Y = 0; Y < Nodes; ++Y)
    for (int QX = 0; QX < Points; ++QX) {
      double Sum = 0;
      for (int X = 0; X < Nodes; ++X)
        Sum += Basis[QX * Nodes + X] * In[(E * Nodes + Y) * Nodes + X];
      for (int QY = 0; QY < Points; ++QY)
        AtPoints[QY][QX] += Basis[QY * Nodes + Y] * Sum;
    }
  for (int QY = 0; QY < Points; ++QY) {
    double Line[MaxNodes];
    for (int X = 0; X < Nodes; ++X)
      Line[X] = 0;
    for (int QX = 0; QX < Points; ++QX) {
      double Value =
          AtPoints[QY][QX] * Weights[(E * Points + QY) * Points + QX];
      for (int X = 0; X < Nodes; ++X)
        Line[X] += Basis[QX * Nodes + X] * Value;
    }
    for (int Y = 0; Y < Nodes; ++Y)
      for (int X = 0; X < Nodes; ++X)
        Out[(E * Nodes + Y) * Nodes + X] += Basis[QY * Nodes + Y] * Line[X];
  }
}

#ifndef __HIPCC_RTC__
WORKLOAD(massApply) {
  int Elements = R.batch("elements", 8100, 200000),
      Nodes = R.size("nodes", 3, 2, 5);
  int Points = Nodes + 1, AllNodes = Nodes * Nodes, AllPoints = Points * Points;
  auto Basis = R.random<double>(Points * Nodes);
  auto Weights = R.random<double>(Elements * AllPoints, 0, 1);
  auto In = R.random<double>(Elements * AllNodes);
  auto Out = R.zeros<double>(Elements * AllNodes);
  R.launch(KERNEL(massApply), {kernels::ceilDiv(Elements, 256), 256})(
      Elements, Nodes, Points, Basis.Device, Weights.Device, In.Device,
      Out.Device);

  auto Shape = [&](int Q, int N) {
    return Basis[Q / Points * Nodes + N / Nodes] *
           Basis[Q % Points * Nodes + N % Nodes];
  };
  std::vector<double> Reference(Out.size());
  for (int E = 0; E < Elements; ++E)
    for (int Q = 0; Q < AllPoints; ++Q) {
      double Value = 0;
      for (int N = 0; N < AllNodes; ++N)
        Value += Shape(Q, N) * In[E * AllNodes + N];
      for (int N = 0; N < AllNodes; ++N)
        Reference[E * AllNodes + N] +=
            Shape(Q, N) * Value * Weights[E * AllPoints + Q];
    }
  R.expect(Out, Reference, 1e-12);
}
#endif
