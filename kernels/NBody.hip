// Gravitational pull of a set of bodies on many tracers. Nearly all of its work
// is arithmetic on data.

#include "kernels/Harness.h"

__global__ void nBody(const float4 *Bodies, int BodyCount,
                      const float4 *Tracers, int TracerCount, float Softening,
                      float4 *Pulls) {
  int Index = blockIdx.x * blockDim.x + threadIdx.x;
  if (Index >= TracerCount)
    return;
  float4 Self = Tracers[Index], Pull = make_float4(0, 0, 0, 0);
  for (int I = 0; I < BodyCount; ++I) {
    float4 Body = Bodies[I];
    float X = Body.x - Self.x, Y = Body.y - Self.y, Z = Body.z - Self.z;
    float Inverse = rsqrtf(X * X + Y * Y + Z * Z + Softening * Softening);
    float Strength = Body.w * Inverse * Inverse * Inverse;
    Pull.x += X * Strength;
    Pull.y += Y * Strength;
    Pull.z += Z * Strength;
  }
  Pulls[Index] = Pull;
}

#ifndef __HIPCC_RTC__
WORKLOAD(nBody) {
  int Count = R.batch("tracers", 8192, 131072),
      Many = R.size("bodies", 200, 100, 300);
  auto Bodies = R.random<float>(4 * Many, 0, 1);
  auto Tracers = R.random<float>(4 * Count, 0, 1);
  auto Pulls = R.zeros<float>(4 * Count);
  auto AsVectors = [](auto &A) { return reinterpret_cast<float4 *>(A.Device); };
  R.launch(KERNEL(nBody), {kernels::ceilDiv(Count, 256), 256})(
      AsVectors(Bodies), Many, AsVectors(Tracers), Count, 0.25f,
      AsVectors(Pulls));

  std::vector<double> Reference(4 * Count);
  for (int T = 0; T < 4 * Count; T += 4)
    for (int B = 0; B < 4 * Many; B += 4) {
      double Gap[3], Square = 0.0625;
      for (int D = 0; D < 3; ++D) {
        Gap[D] = double(Bodies[B + D]) - Tracers[T + D];
        Square += Gap[D] * Gap[D];
      }
      for (int D = 0; D < 3; ++D)
        Reference[T + D] += Gap[D] * Bodies[B + 3] / Square / std::sqrt(Square);
    }
  R.expect(Pulls, Reference, 1e-3);
}
#endif
