// Multiplies a vector by a matrix of packed low-precision weights, which have
// one scale for each group of inputs.

#include "kernels/Harness.h"

__global__ void quantGemv(const unsigned *Packed, const float *Scales,
                          const float *In, float *Out, int Inputs, int Outputs,
                          int Bits, int GroupSize) {
  int Column = blockIdx.x * blockDim.x + threadIdx.x;
  if (Column >= Outputs)
    return;
  int PerWord = 32 / Bits, Zero = 1 << (Bits - 1);
  unsigned Mask = (1u << Bits) - 1;
  float Sum = 0;
  for (int I = 0; I < Inputs; ++I) {
    unsigned Word = Packed[I / PerWord * Outputs + Column];
    int Weight = int((Word >> (I % PerWord * Bits)) & Mask) - Zero;
    Sum += Weight * Scales[I / GroupSize * Outputs + Column] *
           In[blockIdx.y * Inputs + I];
  }
  Out[blockIdx.y * Outputs + Column] = Sum;
}

#ifndef __HIPCC_RTC__
WORKLOAD(quantGemv) {
  int Batch = R.batch("batch", 4, 56),
      Outputs = R.size("outputs", 2048, 900, 2500);
  int Bits = 1 << R.size("log_bits", 2, 1, 3);
  int GroupSize = 1 << R.size("log_group", 5, 4, 6);
  int Groups = R.size("groups", 4, 2, 5), Inputs = Groups * GroupSize;
  auto Packed = R.random<unsigned>(Inputs * Bits / 32 * Outputs, 0, 0x1p32);
  auto Scales = R.random<float>(Groups * Outputs, 0, 0.02);
  auto In = R.random<float>(Batch * Inputs);
  auto Out = R.zeros<float>(Batch * Outputs);
  dim3 Grid(kernels::ceilDiv(Outputs, 256), Batch);
  R.launch(KERNEL(quantGemv), {Grid, 256})(Packed.Device, Scales.Device,
                                           In.Device, Out.Device, Inputs,
                                           Outputs, Bits, GroupSize);

  std::vector<double> Reference(Batch * Outputs);
  for (int O = 0; O < Batch * Outputs; ++O)
    for (int I = 0; I < Inputs; ++I) {
      unsigned Word = Packed[I * Bits / 32 * Outputs + O % Outputs];
      double Level = (Word >> (I * Bits % 32)) % (1 << Bits);
      Reference[O] += (Level - (1 << Bits) / 2) * In[O / Outputs * Inputs + I] *
                      Scales[I / GroupSize * Outputs + O % Outputs];
    }
  R.expect(Out, Reference, 1e-4);
}
#endif
