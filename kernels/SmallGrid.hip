// Each thread integrates one damped pendulum. There are too few of them, in
// blocks too large, to fill a GPU.

#include "kernels/Harness.h"

__global__ void smallGrid(float *Angles, int Count, int Steps, float Step,
                          float Damping) {
  int Index = blockIdx.x * blockDim.x + threadIdx.x;
  if (Index >= Count)
    return;
  float Angle = Angles[Index], Speed = 0;
  for (int Done = 0; Done < Steps; ++Done) {
    float Square = Angle * Angle;
    float Sine = Angle * (1 - Square * (1.0f / 6 - Square * (1.0f / 120)));
    Speed -= Step * (Sine + Damping * Speed);
    Angle += Step * Speed;
  }
  Angles[Index] = Angle;
}

#ifndef __HIPCC_RTC__
WORKLOAD(smallGrid) {
  int Count = R.batch("pendulums", 2048, 16384);
  int Steps = R.size("steps", 100, 50, 150, 5);
  auto Angles = R.random<float>(Count);
  R.launch(KERNEL(smallGrid), {kernels::ceilDiv(Count, 1024), 1024})(
      Angles.Device, Count, Steps, 0.015625f, 0.125f);

  std::vector<double> Reference(Angles.begin(), Angles.end());
  for (double &X : Reference) {
    double Speed = 0;
    for (int Done = 0; Done < Steps; ++Done) {
      Speed -= (X - X * X * X / 6 + X * X * X * X * X / 120 + Speed / 8) / 64;
      X += Speed / 64;
    }
  }
  R.expect(Angles, Reference, 1e-4);
}
#endif
