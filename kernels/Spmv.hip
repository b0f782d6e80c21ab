// A sparse matrix in CSR form times a vector. The trip counts are data, so
// little can be known at the launch.

#include "kernels/Harness.h"

__global__ void spmv(int Rows, const int *Starts, const int *Columns,
                     const double *Values, const double *X, double *Y) {
  int Row = blockIdx.x * blockDim.x + threadIdx.x;
  if (Row >= Rows)
    return;
  double Sum = 0;
  for (int I = Starts[Row]; I < Starts[Row + 1]; ++I)
    Sum += Values[I] * X[Columns[I]];
  Y[Row] = Sum;
}

#ifndef __HIPCC_RTC__
WORKLOAD(spmv) {
  int Rows = R.batch("rows", 20011, 400009),
      Longest = R.size("longest", 14, 5, 27);
  std::vector<int> Starts(Rows + 1);
  for (int Row = 0; Row < Rows; ++Row)
    Starts[Row + 1] = Starts[Row] + int(R.uniform(1, Longest + 1));
  auto Columns = R.random<int>(Starts.back(), 0, Rows);
  auto Values = R.random<double>(Starts.back());
  auto X = R.random<double>(Rows), Y = R.zeros<double>(Rows);
  R.launch(KERNEL(spmv), {kernels::ceilDiv(Rows, 256), 256})(
      Rows, R.upload(Starts).Device, Columns.Device, Values.Device, X.Device,
      Y.Device);

  std::vector<double> Reference(Rows);
  for (int Row = 0, I = 0; Row < Rows; ++Row)
    for (; I < Starts[Row + 1]; ++I)
      Reference[Row] += Values[I] * X[Columns[I]];
  R.expect(Y, Reference, 1e-12);
}
#endif
