#include "tests/graphs/Operations.h"
#include <hip/hip_fp16.h>

#define FOR_OWN(I, Count)                                                      \
  if (int I = blockIdx.x * blockDim.x + threadIdx.x; (I) < (Count))

__device__ float Table[4] = {1.5F, -0.25F, 0.75F, 3};

// One ends with a product and the other starts with a sum.
OPERATION(product) { FOR_OWN(I, N) Out[I] = tame(A[I]) * Scale; }
OPERATION(sum) { FOR_OWN(I, N) Out[I] = tame(A[I]) + tame(B[I]); }
OPERATION(accumulate) {
  FOR_OWN(I, N) Out[I] = tame(Out[I]) + Scale * tame(A[I]);
}

OPERATION(strided) {
  for (int I = blockIdx.x * blockDim.x + threadIdx.x; I < N;
       I += gridDim.x * blockDim.x)
    Out[I] = tame(A[I]) * tame(B[I]) - Scale;
}

OPERATION(pairs) {
  FOR_OWN(I, N / 2) {
    float First = tame(A[2 * I]), Second = tame(A[2 * I + 1]);
    Out[2 * I] = First - Second;
    Out[2 * I + 1] = First * Scale + Second;
  }
}

// These see the floats through other types.
OPERATION(bytes) {
  FOR_OWN(I, N)
  reinterpret_cast<unsigned char *>(Out)[I] =
      reinterpret_cast<const unsigned char *>(A)[I] * 3 + Width;
}
OPERATION(halves) {
  FOR_OWN(I, N) {
    int Bits = reinterpret_cast<const int *>(A)[I];
    reinterpret_cast<__half *>(Out)[2 * I] =
        __float2half(tame(__int_as_float(Bits)));
    reinterpret_cast<short *>(Out)[2 * I + 1] = short(Bits >> 9);
  }
}

OPERATION(smooth) {
  FOR_OWN(I, N - 2) Out[I + 1] = tame(A[I]) + tame(A[I + 1]) - tame(A[I + 2]);
}
OPERATION(reversed) { FOR_OWN(I, N) Out[I] = tame(A[N - 1 - I]) + Scale; }
OPERATION(gather) { FOR_OWN(I, N) Out[I] = A[__float_as_uint(B[I]) % N]; }
OPERATION(broadcast) { FOR_OWN(I, N) Out[I] = tame(A[I / Width]) * tame(B[0]); }
OPERATION(tabled) { FOR_OWN(I, N) Out[I] = tame(A[I]) * Table[I % 4]; }

/// As in the halo of a field with rows of Width.
OPERATION(column) { FOR_OWN(I, N / Width) Out[I * Width] = A[I * Width + 1]; }

OPERATION(plane) {
  int X = blockIdx.x * blockDim.x + threadIdx.x,
      Y = blockIdx.y * blockDim.y + threadIdx.y;
  if (X < Width && Y < N / Width)
    Out[Y * Width + X] = tame(A[Y * Width + X]) * Scale + float(Y);
}
OPERATION(transposed) {
  int X = blockIdx.x * blockDim.x + threadIdx.x,
      Y = blockIdx.y * blockDim.y + threadIdx.y;
  if (X < Width && Y < N / Width)
    Out[X * (N / Width) + Y] = A[Y * Width + X];
}

OPERATION(scalar) { Out[0] = tame(A[0]) / (3 + tame(B[N - 1])); }
OPERATION(counted) { ++*reinterpret_cast<unsigned *>(Out); }
