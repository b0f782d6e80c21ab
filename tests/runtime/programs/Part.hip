// Built as a module and as libraries, each with its own BIAS but the same
// names.

#include "tests/runtime/programs/Work.h"

KERNEL(fromFile)
KERNEL(fromMemory)

static __device__ int Bias = BIAS;
static __global__ void raise() { ++Bias; }

static __global__ void biased(const int *In, int *Out, int Count, int Width,
                              int Step) {
  int Index = blockIdx.x * blockDim.x + threadIdx.x;
  if (Index < Count)
    Out[Index] = blend(In, Index, Count, Width, Step) + Bias + BIAS;
}

__attribute__((constructor)) static void onLoad() {
  if (void *Callback = dlsym(RTLD_DEFAULT, "onPartLoad"))
    reinterpret_cast<void (*)()>(Callback)();
}

/// Makes HIP load the code before any launch.
extern "C" void touchPart() {
  void *Address;
  HIP(hipGetSymbolAddress(&Address, HIP_SYMBOL(Bias)));
}

/// \p Raised is how often this device has been here before.
extern "C" void runPart(Job &Work, int Raised, int Launches) {
  raise<<<1, 1>>>();
  for (int I = 0; I < Launches; ++I)
    Work.launch(biased);
  Work.check(nullptr, 2 * BIAS + Raised + 1);
}
