// A loop nest that was ported from Fortran as it stood: threadIdx.x takes the
// first index, which in C is the slow one.

#include "kernels/Harness.h"

__global__ void wrongOrder(const double *Density, const double *Energy,
                           double *Pressure, int Rows, int Columns,
                           double Gamma) {
  int Row = blockIdx.x * blockDim.x + threadIdx.x;
  int Column = blockIdx.y * blockDim.y + threadIdx.y;
  if (Row < Rows && Column < Columns) {
    int I = Row * Columns + Column;
    Pressure[I] = (Gamma - 1) * Density[I] * Energy[I];
  }
}

#ifndef __HIPCC_RTC__
WORKLOAD(wrongOrder) {
  int Rows = R.batch("rows", 192, 1536),
      Columns = R.size("columns", 200, 100, 300, 5);
  auto Density = R.random<double>(Rows * Columns);
  auto Energy = R.random<double>(Rows * Columns);
  auto Pressure = R.zeros<double>(Rows * Columns);
  dim3 Grid(kernels::ceilDiv(Rows, 32), kernels::ceilDiv(Columns, 8));
  R.launch(KERNEL(wrongOrder), {Grid, dim3(32, 8)})(
      Density.Device, Energy.Device, Pressure.Device, Rows, Columns, 1.5);

  std::vector<double> Reference(Rows * Columns);
  for (int I = 0; I < Rows * Columns; ++I)
    Reference[I] = 0.5 * Density[I] * Energy[I];
  R.expect(Pressure, Reference, 1e-12);
}
#endif
