// The kernels of the folding sweep; see Table.h.

#include "tests/programs/sweep/Operands.h"
#include "tests/programs/sweep/Table.h"
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

/// The sum of what \p Call returns and what it writes.
template <typename Out, typename F> __device__ auto withOutput(F Call) {
  Out Written;
  auto Returned = Call(&Written);
  return Returned + Written;
}

/// Fills a wave's cells with \p First, and gives what \p Call returned in some
/// lanes and what it left in the others.
template <typename T, typename F>
__device__ T update(T *Cells, T First, F Call) {
  Cells[threadIdx.x] = First;
  __syncthreads();
  T Old = Call(Cells);
  __syncthreads();
  T Last = Cells[threadIdx.x % 4];
  __syncthreads();
  return threadIdx.x % 8 < 4 ? Old : Last;
}

template <typename R>
__device__ void keep(R Result, int Operation, u64 *Results, Format *Formats) {
  if constexpr (std::is_same_v<R, __half>) {
    keep(__builtin_bit_cast(f16, Result), Operation, Results, Formats);
  } else {
    int I = blockIdx.x * blockDim.x + threadIdx.x;
    reinterpret_cast<R *>(Results + Operation * MaxThreads)[I] = Result;
    reinterpret_cast<u32 *>(Formats)[Operation] = bitsOf(formatOf<R>());
  }
}

#define OPEN(...)                                                              \
  {                                                                            \
    int At = blockIdx.x * blockDim.x + threadIdx.x + Operation * SampleStep;   \
    [[maybe_unused]] T a = A.apply(In[At]), b = B.apply(In[Samples + At]),     \
                       c = C.apply(In[2 * Samples + At]);                      \
    keep(__VA_ARGS__, Operation++, Results, Formats);                          \
  }
#define FIXED(Expression, Condition) OPEN(Expression)

#define FAMILY(Type, Operands, List, ...)                                      \
  extern "C" __global__ void List##_##Type(const Type *In, u64 *Results,       \
                                           Format *Formats, Type *AllCells,    \
                                           Shaping A, Shaping B, Shaping C) {  \
    using T = Type;                                                            \
    [[maybe_unused]] __shared__ T Lds[BlockThreads];                           \
    [[maybe_unused]] T *Cells = AllCells + blockIdx.x * BlockThreads;          \
    [[maybe_unused]] T k = fromBits<T>(B.Constant);                            \
    int Operation = 0;                                                         \
    List(FIXED, OPEN, __VA_ARGS__)                                             \
  }

FAMILIES_WITH_FLOATS(FAMILY)
#ifndef ONLY_FLOATS
FAMILIES_WITHOUT_FLOATS(FAMILY)
#endif
