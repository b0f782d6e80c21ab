// Runs one function in every thread and on the host, and compares the results.

#ifndef HONE_TESTS_PROGRAMS_ROWCASE_H
#define HONE_TESTS_PROGRAMS_ROWCASE_H

#include "kernels/Harness.h"

using RowFunction = double(const int *, int);

inline void checkRows(kernels::Run &R,
                      void (*Kernel)(const int *, double *, int),
                      RowFunction &Reference, int Size) {
  constexpr int Rows = 512;
  auto In = R.random<int>(Rows * Size, 0, 1000);
  auto Out = R.zeros<double>(Rows);
  R.launch("", Kernel, {Rows / 128, 128})(In.Device, Out.Device, Size);
  std::vector<double> Wanted(Rows);
  for (int Row = 0; Row < Rows; ++Row)
    Wanted[Row] = Reference(&In[Row * Size], Size);
  R.expect(Out, Wanted, 1e-13);
}

/// Starts a function of Row, which holds N numbers below 1000. Each thread
/// calls it on a row of its own, with N = \p Size; the host does the same.
#define ROW_CASE(Name, Size)                                                   \
  static __host__ __device__ __forceinline__ RowFunction Name##Of;             \
  __global__ void Name(const int *In, double *Out, int N) {                    \
    int I = blockIdx.x * blockDim.x + threadIdx.x;                             \
    Out[I] = Name##Of(In + I * N, N);                                          \
  }                                                                            \
  WORKLOAD(Name) { checkRows(R, Name, Name##Of, Size); }                       \
  static __host__ __device__ double Name##Of(const int *Row, int N)

#endif
