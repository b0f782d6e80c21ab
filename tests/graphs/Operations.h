// The kernels of the random graphs. They all take the same arguments, and are
// built in two files.

#ifndef HONE_TESTS_GRAPHS_OPERATIONS_H
#define HONE_TESTS_GRAPHS_OPERATIONS_H

#include <hip/hip_runtime.h>

/// Any bits as a float below 2, since a GPU does not repeat its NaNs.
__device__ inline float tame(float X) {
  return __uint_as_float(__float_as_uint(X) & 0xbfffffff);
}

#define OPERATION(Name)                                                        \
  extern "C" __global__ void Name(                                             \
      [[maybe_unused]] float *Out, [[maybe_unused]] const float *A,            \
      [[maybe_unused]] const float *B, [[maybe_unused]] int N,                 \
      [[maybe_unused]] int Width, [[maybe_unused]] float Scale)

// Elementwise.hip: N elements of each array, by any number of threads.
OPERATION(product);
OPERATION(sum);
OPERATION(accumulate);
OPERATION(strided);
OPERATION(pairs);
OPERATION(bytes);
OPERATION(halves);
OPERATION(smooth);
OPERATION(reversed);
OPERATION(gather);
OPERATION(broadcast);
OPERATION(tabled);
OPERATION(column);
OPERATION(plane);
OPERATION(transposed);
OPERATION(scalar);
OPERATION(counted);

// Cooperative.hip: threads that work together.
OPERATION(blockSums);
OPERATION(normalize);
OPERATION(waveRows);
OPERATION(exchange);
OPERATION(histogram);
OPERATION(leaveEarly);
OPERATION(slide);
OPERATION(scatter);

#endif
