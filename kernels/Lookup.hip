// The CRC-32 of each record, by one look-up in a small table for every byte.

#include "kernels/Harness.h"

/// Word W of record R is at W * Records + R.
__global__ void lookup(const unsigned *Words, const unsigned *Table,
                       unsigned *Sums, int Records, int Length) {
  int Record = blockIdx.x * blockDim.x + threadIdx.x;
  if (Record >= Records)
    return;
  unsigned Sum = ~0U;
  for (int Word = 0; Word < Length; ++Word) {
    Sum ^= Words[Word * Records + Record];
    for (int Byte = 0; Byte < 4; ++Byte)
      Sum = Table[Sum & 255] ^ Sum >> 8;
  }
  Sums[Record] = ~Sum;
}

#ifndef __HIPCC_RTC__
WORKLOAD(lookup) {
  int Records = R.batch("records", 8192, 500000);
  int Length = R.size("words", 8, 4, 12);
  auto Shifted = [](unsigned Sum, int Bits) {
    for (; Bits; --Bits)
      Sum = Sum >> 1 ^ (Sum & 1) * 0xEDB88320;
    return Sum;
  };
  std::vector<unsigned> Table(256);
  for (unsigned Byte = 0; Byte < 256; ++Byte)
    Table[Byte] = Shifted(Byte, 8);
  auto Words = R.random<unsigned>(Records * Length, 0, 0x1p32);
  auto Sums = R.zeros<unsigned>(Records);
  R.launch(KERNEL(lookup), {kernels::ceilDiv(Records, 256), 256})(
      Words.Device, R.upload(Table).Device, Sums.Device, Records, Length);

  std::vector<double> Reference(Records);
  for (int Record = 0; Record < Records; ++Record) {
    unsigned Sum = ~0U;
    for (int Word = 0; Word < Length; ++Word)
      Sum = Shifted(Sum ^ Words[Word * Records + Record], 32);
    Reference[Record] = ~Sum;
  }
  R.expect(Sums, Reference);
}
#endif
