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

static const struct OnLoad {
  OnLoad() {
    if (!getenv("PART_LAUNCHES_ON_LOAD"))
      return;
    Job Work;
    Work.launch(fromFile);
    Work.check();
  }
} Constructor;

/// \p Raised is how often this device has been here before.
extern "C" void runPart(Job &Work, int Raised, int Launches) {
  raise<<<1, 1>>>();
  for (int I = 0; I < Launches; ++I)
    Work.launch(biased);
  Work.check(nullptr, 2 * BIAS + Raised + 1);
}
