// Kernels that each lean on one resource, for the time model to tell apart.

#include "tests/sim/Check.h"

#define KERNEL extern "C" __global__ void
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL multiply(float *Data, int Rounds) {
  float Value = threadIdx.x;
#pragma unroll 32
  for (int Round = 0; Round < Rounds; ++Round)
    Value = __builtin_fmaf(Value, Value, 1);
  if (Value == 0)
    *Data = Value;
}

KERNEL copy(double *To, const double *From) { To[INDEX] = From[INDEX]; }

KERNEL gather(float *Data, int Stride, int Zero) {
  float Sum = 0;
#pragma unroll 8
  for (int Round = 0; Round < 64; ++Round)
    Sum += Data[threadIdx.x % 64 * Stride + Round * Zero];
  if (Sum == 1)
    *Data = Sum;
}

KERNEL readLds(float *Data, int Stride, int Zero) {
  __shared__ float Table[2048];
  Table[threadIdx.x] = 0;
  float Sum = 0;
#pragma unroll 8
  for (int Round = 0; Round < 64; ++Round)
    Sum += Table[threadIdx.x % 64 * Stride + Round * Zero];
  Data[threadIdx.x] = Sum;
}

KERNEL count(unsigned *Counters, unsigned Mask) {
  atomicAdd(&Counters[INDEX & Mask], threadIdx.x);
}

KERNEL spill(float *Data, int Index) {
  volatile float Private[16];
  for (volatile float &Item : Private)
    Item = 0;
  if (Private[Index] == 1)
    *Data = 1;
}

static int units() {
  int Units;
  HIP(hipDeviceGetAttribute(&Units, hipDeviceAttributeMultiprocessorCount, 0));
  return Units;
}

template <typename T> static T *untouched(size_t Count) {
  T *Array;
  HIP(hipMalloc(&Array, Count * sizeof(T)));
  return Array;
}

/// The test expects these launches in this order.
static void resources() {
  float *Data = untouched<float>(1024);
  printf("%d units\n", units());
  multiply<<<1, 64>>>(Data, 0);
  for (int Blocks : {1, units(), units() + 1})
    multiply<<<Blocks, 512>>>(Data, 1024);
  double *To = untouched<double>(1 << 18), *From = untouched<double>(1 << 18);
  for (int Launch = 0; Launch < 2; ++Launch)
    copy<<<1 << 8, 1024>>>(To, From);
  copy<<<1 << 11, 1024>>>(untouched<double>(1 << 21),
                          untouched<double>(1 << 21));
  for (int Stride : {1, 4})
    gather<<<1, 1024>>>(Data, Stride, 0);
  for (int Stride : {1, 32})
    readLds<<<1, 1024>>>(Data, Stride, 0);
  for (unsigned Mask : {~0U, 0U})
    count<<<64, 256>>>(untouched<unsigned>(64 * 256), Mask);
  spill<<<4, 64>>>(Data, 3);
}

/// Prints the nanoseconds between two events around each of many launches.
static void events() {
  float *Data = untouched<float>(1);
  hipEvent_t Start, Stop;
  HIP(hipEventCreate(&Start));
  HIP(hipEventCreate(&Stop));
  for (int Launch = 0; Launch < 20; ++Launch) {
    HIP(hipEventRecord(Start));
    multiply<<<1, 64>>>(Data, 4096);
    HIP(hipEventRecord(Stop));
    HIP(hipEventSynchronize(Stop));
    float Milliseconds;
    HIP(hipEventElapsedTime(&Milliseconds, Start, Stop));
    printf("%.0f\n", 1e6 * Milliseconds);
  }
}

int main(int Count, char **Arguments) {
  return runCase(Count, Arguments,
                 {{"resources", resources}, {"events", events}});
}
