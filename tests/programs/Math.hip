// The short forms of math functions, on floats from all over their range. Waves
// get neighbouring values, so that most take one form alone.

#include "kernels/Harness.h"
#include <cstring>

namespace {

constexpr unsigned Samples = 1 << 17;

std::vector<float> allKindsOfFloat() {
  std::vector<float> Values(Samples);
  for (unsigned I = 0; I < Samples; ++I) {
    uint32_t Low = I % 7 ? (I * 2654435761U) >> 17 : I % 2 * 0x7fff;
    uint32_t Bits = I << 15 | Low;
    std::memcpy(&Values[I], &Bits, sizeof(Bits));
  }
  return Values;
}

/// Hone does not promise to keep a NaN's payload, and the check takes no
/// infinity.
__host__ __device__ float finite(float X) {
  return X == X ? fminf(fmaxf(X, -3e38F), 3e38F) : 7;
}

/// Only correctly rounded functions are the same on the host.
void sweep(kernels::Run &R, void (*Kernel)(const float *, float *),
           float (*Reference)(float), double Tolerance) {
  auto In = R.upload(allKindsOfFloat());
  auto Out = R.zeros<float>(Samples);
  R.launch("", Kernel, {Samples / 256, 256})(In.Device, Out.Device);
  std::vector<double> Wanted;
  for (float X : In)
    Wanted.push_back(finite(Reference(X)));
  R.expect(Out, Wanted, Tolerance);
}

} // namespace

#define SWEEP(Name, OnDevice, OnHost, Tolerance)                               \
  __global__ void Name(const float *In, float *Out) {                          \
    unsigned I = blockIdx.x * blockDim.x + threadIdx.x;                        \
    float X = In[I];                                                           \
    Out[I] = finite(OnDevice);                                                 \
  }                                                                            \
  WORKLOAD(Name) {                                                             \
    sweep(R, Name, [](float X) { return OnHost; }, Tolerance);                 \
  }

SWEEP(exponentials, expf(X), std::exp(X), 1e-6)
SWEEP(logarithms, logf(X), std::log(X), 1e-6)
SWEEP(roots, sqrtf(X), std::sqrt(X), 0)
SWEEP(inverseRoots, rsqrtf(X), 1 / std::sqrt(X), 1e-6)
SWEEP(reciprocals, 1 / X, 1 / X, 0)
SWEEP(nestedRoots, sqrtf(sqrtf(X) + sqrtf(2 * X)),
      std::sqrt(std::sqrt(X) + std::sqrt(2 * X)), 0)
SWEEP(sines, sinf(X), std::sin(X), 1e-6)
