// One source file of a program. -DPART=name gives its entry point and makes its
// static kernel and variable differ from those of the same name in other parts.

#include <cstdio>
#include <hip/hip_runtime.h>

#define TEXT_OF(Name) #Name
#define TEXT(Name) TEXT_OF(Name)

constexpr int Count = 1024, Salt = sizeof(TEXT(PART));
static __device__ int Offsets[Count] = {Salt};

#ifdef CALLS_OTHER_FILE
__device__ int wrap(int Value, int Limit);
#else
__device__ int wrap(int Value, int Limit) { return Value % Limit; }
#endif

static __global__ void work(int *Out, int Width) {
  int I = blockIdx.x * blockDim.x + threadIdx.x;
  Out[I] = I / Width * Salt + wrap(I, Width) + Offsets[I]++;
}

/// Prints its name and how many results are right.
extern "C" void PART(int Width) {
  int *Out, Copy[Count], Right = 0;
  if (hipMalloc(&Out, sizeof(Copy)))
    return;
  work<<<Count / 256, 256>>>(Out, Width);
  if (hipMemcpy(Copy, Out, sizeof(Copy), hipMemcpyDeviceToHost) || hipFree(Out))
    return;
  for (int I = 0; I < Count; ++I)
    Right += Copy[I] == I / Width * Salt + I % Width + (I ? 0 : Salt);
  std::printf("%s %d\n", TEXT(PART), Right);
  std::fflush(stdout);
}
