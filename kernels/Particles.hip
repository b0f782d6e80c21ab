// One time step for particles that are kept as an array of structures.

#include "kernels/Harness.h"

struct Particle {
  float Position[3], Velocity[3], Mass, Charge;
};

__global__ void particles(Particle *All, int Count, float3 Field, float Step,
                          bool Periodic, float Box) {
  int Index = blockIdx.x * blockDim.x + threadIdx.x;
  if (Index >= Count)
    return;
  Particle &P = All[Index];
  float Kick = Step * P.Charge / P.Mass, Force[3] = {Field.x, Field.y, Field.z};
  for (int D = 0; D < 3; ++D) {
    P.Velocity[D] += Kick * Force[D];
    P.Position[D] += Step * P.Velocity[D];
    if (Periodic)
      P.Position[D] -= Box * floorf(P.Position[D] / Box);
  }
}

#ifndef __HIPCC_RTC__
WORKLOAD(particles) {
  constexpr int Floats = sizeof(Particle) / sizeof(float);
  int Count = R.batch("count", 20000, 1500000);
  auto All = R.random<float>(Count * Floats, 1, 2);
  R.launch(KERNEL(particles), {kernels::ceilDiv(Count, 256), 256})(
      reinterpret_cast<Particle *>(All.Device), Count, {1, 2, 3}, 0.125f, false,
      10.0f);

  std::vector<double> Reference(All.begin(), All.end());
  for (int I = 0; I < Count * Floats; I += Floats)
    for (int D = 0; D < 3; ++D) {
      Reference[I + 3 + D] += 0.125 * All[I + 7] / All[I + 6] * (D + 1);
      Reference[I + D] += 0.125 * Reference[I + 3 + D];
    }
  R.expect(All, Reference, 1e-6);
}
#endif
