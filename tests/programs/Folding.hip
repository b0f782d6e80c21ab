// Operations that LLVM gets wrong, or gives another meaning, once it knows an
// argument.

#include "kernels/Harness.h"
#include <climits>

/// Enough threads to merge on the simulator.
constexpr int Threads = 16384;

__device__ int globalId() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <typename F> static std::vector<double> tabulate(int Count, F Value) {
  std::vector<double> Values(Count);
  for (int I = 0; I < Count; ++I)
    Values[I] = double(Value(I));
  return Values;
}

/// Runs \p Kernel with merged threads and without.
template <typename In, typename Out, typename Argument, typename F>
static void checkElements(kernels::Run &R,
                          void (*Kernel)(const In *, const In *, Out *,
                                         Argument),
                          F Reference, Argument K) {
  auto Noise = [&] {
    std::vector<In> Values(4 * Threads);
    for (In &Value : Values)
      Value = In(int(R.uniform(INT_MIN, INT_MAX)));
    return R.upload(Values);
  };
  auto X = Noise(), Y = Noise();
  for (int Count : {Threads, 512}) {
    auto Results = R.zeros<Out>(Count);
    R.launch("", Kernel, {Count / 256, 256})(X.Device, Y.Device, Results.Device,
                                             K);
    R.expect(Results, tabulate(Count, [&](int I) {
               return Reference(X.data(), Y.data(), I, K);
             }));
  }
}

/// Starts a function of the random arrays X and Y, an index I and the argument
/// K. Each thread calls it, and so does the host.
#define ELEMENT_CASE(Name, In, Out, Argument)                                  \
  using Name##Function = Out(const In *, const In *, int, decltype(Argument)); \
  static __host__ __device__ __forceinline__ Name##Function Name##Of;          \
  __global__ void Name(const In *X, const In *Y, Out *Results, /* NOLINT */    \
                       decltype(Argument) K) {                                 \
    Results[globalId()] = Name##Of(X, Y, globalId(), K);                       \
  }                                                                            \
  WORKLOAD(Name) { checkElements(R, Name, Name##Of, Argument); }               \
  static __host__ __device__ Out Name##Of([[maybe_unused]] const In *X,        \
                                          [[maybe_unused]] const In *Y, int I, \
                                          decltype(Argument) K)

ELEMENT_CASE(shortDivision, int, unsigned, 16000000U) {
  return K % (I % 256 + 1);
}

ELEMENT_CASE(leastOverMinusOne, int8_t, int, -128) { return K / (X[I] | 1); }

ELEMENT_CASE(negativeAsSize, int, unsigned, 7UL) {
  return size_t(X[I]) % 7 + 10 * (size_t(Y[I]) % K);
}

ELEMENT_CASE(guardedDivision, int, int, Threads - 3) {
  return I > 0 && I < K ? X[I] / I : 0;
}

ELEMENT_CASE(guardedWideDivision, int, int, 5L) {
  return I % 64 ? X[I] * K / (I % 64) % 1000 : -1;
}

ELEMENT_CASE(byteFilter, uint8_t, int, 9) {
  int Sum = 0;
  for (int Tap = 0; Tap < K; ++Tap)
    Sum += X[I + Tap] * Y[Tap];
  return Sum;
}

ELEMENT_CASE(scaledByteProducts, uint8_t, int, 8) {
  return (X[I] * Y[I] >> K) + X[I + Threads] * Y[I + Threads];
}

ELEMENT_CASE(wideSumOfBytes, uint8_t, long, 3) {
  long Sum = long(I) << 32;
  for (int Tap = 0; Tap < K; ++Tap)
    Sum += long(X[I + Tap * Threads]) * Y[I + Tap * Threads];
  return Sum;
}

ELEMENT_CASE(byteDistance, unsigned, unsigned, 255U) {
  unsigned A = X[I] & K, B = Y[I] & K;
  return A > B ? A - B : B - A;
}

ELEMENT_CASE(crossedBytes, uint8_t, int, 4) {
  return X[K * I] * Y[K * I + 1] ^ 3 * (Y[K * I] * X[K * I + 1]);
}

ELEMENT_CASE(signBytes, int, int, 16) {
  return X[I] >> K | unsigned(Y[I]) << K;
}

ELEMENT_CASE(extendedHalfWord, int16_t, float, 8) {
  return uint16_t(X[I] >> K);
}

ELEMENT_CASE(shiftedFloatBits, int, int, 16) {
  return __builtin_bit_cast(float, X[I] >> K) < float(Y[I]);
}

ELEMENT_CASE(carryChain, unsigned, unsigned, 1U) {
  unsigned Low = X[I + Threads] + Y[I + Threads], High = X[I] + Y[I];
  unsigned Carried = High + K * (Low < X[I + Threads]);
  return (Carried ^ Low) + (Carried < High);
}

ELEMENT_CASE(shortLeadingZeros, uint16_t, int16_t, int16_t(-1)) {
  return X[I] ? __builtin_clzs(X[I]) : K;
}

ELEMENT_CASE(clampedSize, int16_t, float, 1.F) {
  float V = float(X[I]) * 0x1p-15F;
  return fminf(fmaxf(fmaxf(V, fabsf(V)), K - 1), K);
}

ELEMENT_CASE(maskedId, unsigned, unsigned, 6) { return Y[I % 256 & X[I] << K]; }

ELEMENT_CASE(zeroMinusZero, int, int, 0.F) {
  return 1 / (K - float(X[I] % 2)) > 0;
}

ELEMENT_CASE(choiceOfZeros, int, unsigned, 0.F) {
  auto Zero = __builtin_bit_cast(float, X[I] & INT_MIN);
  return __builtin_bit_cast(unsigned, Zero < K ? Zero : K);
}

__global__ void undefinedInSource(unsigned *Out, int Least, int Factor) {
  int I = globalId(), Product = (I + 1) * Factor;
  __builtin_assume(Factor < 100);
  Out[I] = abs(Least) + __builtin_constant_p(Least) + (Product < 0);
}

WORKLOAD(undefinedInSource) {
  auto Out = R.zeros<unsigned>(512);
  R.launch(KERNEL(undefinedInSource), {2, 256})(Out.Device, INT_MIN, 1 << 30);
  R.expect(Out,
           tabulate(512, [](int I) { return 0x80000000 + (I + 1) % 4 / 2; }));
}

__global__ void brokenSigns(int *Out, int Least, int Root, int Divisor) {
  Out[globalId()] = abs(Least) / Divisor + Root * Root % Divisor;
}

WORKLOAD(brokenSigns) {
  auto Out = R.zeros<int>(512);
  R.launch(KERNEL(brokenSigns), {2, 256})(Out.Device, INT_MIN, 50000, 7);
  R.expect(Out, tabulate(512, [](int) {
             return INT_MIN / 7 + int(50000U * 50000U) % 7;
           }));
}

__device__ __noinline__ static int squareOf(int X) { return X * X; }

/// Each dividend is positive by a promise that the launch breaks.
__global__ void brokenPromises(int *Out, const uint8_t *Bytes, int Root,
                               int Negative, int Divisor) {
  __builtin_assume(Negative >= 0);
  int Sum = 0;
  for (int I = 0; I < Divisor; ++I)
    Sum += Bytes[I] << 22;
  int *Mine = Out + 3 * globalId();
  Mine[0] = Sum / Divisor;
  Mine[1] = squareOf(Root) / Divisor;
  Mine[2] = Negative / Divisor;
}

WORKLOAD(brokenPromises) {
  auto Out = R.zeros<int>(3 * 512);
  auto Bytes = R.upload(std::vector<uint8_t>(7, 100));
  R.launch(KERNEL(brokenPromises), {2, 256})(Out.Device, Bytes.Device, 50000,
                                             -70, 7);
  R.expect(Out, tabulate(3 * 512, [](int I) {
             return std::array{int(700U << 22), int(50000U * 50000U),
                               -70}[I % 3] /
                    7;
           }));
}

/// All addends are equal, so every order of them gives one sum.
__global__ void equalAddends(float *Sums, int Bins, float Addend) {
  atomicAdd(Sums + threadIdx.x % Bins, Addend);
}

WORKLOAD(equalAddends) {
  auto Sum = R.upload(std::vector{0x1p24F});
  R.launch(KERNEL(equalAddends), {1, 64})(Sum.Device, 1, 1);
  R.expect(Sum, {0x1p24});
}

__global__ void mixedExtensions(const uint16_t *X, const int16_t *Y,
                                const uint8_t *Z, uint16_t *Out, int Each) {
  for (int I = globalId() * Each, End = I + Each; I < End; ++I)
    Out[I] = (X[I] == Y[I] ? Z[I] : X[I]) + Z[I];
}

WORKLOAD(mixedExtensions) {
  auto X = R.random<uint16_t>(1024, 0, 65536), Out = R.zeros<uint16_t>(1024);
  auto Y = R.upload(std::vector<int16_t>(X.begin(), X.end()));
  auto Z = R.random<uint8_t>(1024, 0, 256);
  R.launch(KERNEL(mixedExtensions), {2, 256})(X.Device, Y.Device, Z.Device,
                                              Out.Device, 2);
  R.expect(Out, tabulate(1024, [&](int I) {
             return uint16_t((X[I] == Y[I] ? Z[I] : X[I]) + Z[I]);
           }));
}

/// The loop is vectorized, and one of its two sums stays in a scalar register.
__global__ void partlyUniformResult(unsigned *Out, uint8_t A, uint8_t B,
                                    int Most) {
  __shared__ unsigned Start;
  Start = Out[0];
  __syncthreads();
  unsigned Sum = Start;
  int Trips = threadIdx.x % Most + 1;
  for (int Trip = 0; Trip < Trips; ++Trip)
    Sum += A % B % Most;
  Out[threadIdx.x] = Sum;
}

WORKLOAD(partlyUniformResult) {
  auto Out = R.zeros<unsigned>(64);
  R.launch(KERNEL(partlyUniformResult), {1, 64})(Out.Device, uint8_t(5),
                                                 uint8_t(9), 8);
  R.expect(Out, tabulate(64, [](int I) { return 5 * (I % 8 + 1); }));
}

__global__ void clampedLongIndex(int *Out, long Width, long Height) {
  int X = blockIdx.x * blockDim.x + threadIdx.x;
  int Y = blockIdx.y * blockDim.y + threadIdx.y;
  int Z = blockIdx.z * blockDim.z + threadIdx.z;
  long Item = (Z * Height + Y) * Width + X;
  Out[Item] = max(int(Item - 1), 0);
}

WORKLOAD(clampedLongIndex) {
  auto Out = R.zeros<int>(256);
  R.launch(KERNEL(clampedLongIndex), {1, dim3(16, 16)})(Out.Device, 16L, 16L);
  R.expect(Out, tabulate(256, [](int I) { return std::max(I - 1, 0); }));
}

__global__ void negativeLongConstant(uint64_t *Out, uint64_t Dividend,
                                     int64_t Own) {
  asm("" : "+s"(Own));
  Out[threadIdx.x] = Dividend / (threadIdx.x + 1) + Own;
}

WORKLOAD(negativeLongConstant) {
  auto Out = R.zeros<uint64_t>(64);
  R.launch(KERNEL(negativeLongConstant), {1, 64})(Out.Device, uint64_t(-2115),
                                                  int64_t(-77));
  R.expect(Out,
           tabulate(64, [](int I) { return uint64_t(-2115) / (I + 1) - 77; }));
}

/// Only the first wave has a lane Source that has not returned.
__global__ void shuffleFromIdleLane(int *Out, int Count, int Source) {
  int Own = threadIdx.x;
  if (Own < Count)
    Out[Own] = __shfl(Own, Source);
}

WORKLOAD(shuffleFromIdleLane) {
  auto Out = R.zeros<int>(100);
  R.launch(KERNEL(shuffleFromIdleLane), {1, 128})(Out.Device, 100, 63);
  R.expect(Out, tabulate(100, [](int I) { return I < 64 ? 63 : 0; }));
}

/// The last lanes of the second wave read from lanes that do not exist.
__global__ void shuffleOfConstant(int *Out, const int *Distances, int Value) {
  Out[threadIdx.x] = __shfl_down(3 * Value, Distances[threadIdx.x]) +
                     __shfl_down(2 * Value, 20);
}

WORKLOAD(shuffleOfConstant) {
  auto Out = R.zeros<int>(100), Distances = R.random<int>(100, 1, 20);
  R.launch(KERNEL(shuffleOfConstant), {1, 100})(Out.Device, Distances.Device,
                                                7);
  R.expect(Out, tabulate(100, [&](int I) {
             return 21 * (I + Distances[I] < 100) + 14 * (I + 20 < 100);
           }));
}

/// Negates a pair of floats that was chosen as a pair of integers.
__global__ void negatedCastPair(float *Out, int *Chosen, const float *In,
                                int Stride) {
  using Ints = int __attribute__((ext_vector_type(2)));
  using Floats = float __attribute__((ext_vector_type(2)));
  int Id = threadIdx.x;
  const auto *Pairs = reinterpret_cast<const Ints *>(In);
  Ints Choice = Ints(Id % 2) == Ints{0, 1} ? Pairs[Id] : Pairs[Id + Stride];
  reinterpret_cast<Floats *>(Out)[Id] = -__builtin_bit_cast(Floats, Choice);
  reinterpret_cast<Ints *>(Chosen)[Id] = Choice + 1;
}

WORKLOAD(negatedCastPair) {
  auto Out = R.zeros<float>(128), In = R.random<float>(256, 1, 2);
  auto Chosen = R.zeros<int>(128);
  R.launch(KERNEL(negatedCastPair), {1, 64})(Out.Device, Chosen.Device,
                                             In.Device, 64);
  R.expect(Out, tabulate(128, [&](int I) {
             return -In[I / 2 % 2 == I % 2 ? I : I + 128];
           }));
}

__global__ void shortRemainderByZero(float *Out, const unsigned *In,
                                     uint8_t Divisor) {
  Out[threadIdx.x] = uint16_t(In[threadIdx.x] % Divisor);
}

WORKLOAD(shortRemainderByZero) {
  auto In = R.random<unsigned>(64, 1 << 20, 1 << 30);
  auto Out = R.zeros<float>(64);
  R.launch(KERNEL(shortRemainderByZero), {1, 64})(Out.Device, In.Device,
                                                  uint8_t(0));
  // From LLVM 20 on, the plugin makes it a remainder by 1.
  R.expect(Out, tabulate(64, [&](int I) {
             return __clang_major__ > 19 ? 0 : uint16_t(In[I]);
           }));
}

__host__ __device__ int mixStates(unsigned State, int Steps, unsigned Bias) {
  unsigned Mixed = 0;
  for (int Step = 0; Step < Steps; ++Step) {
    Mixed += int(Mixed) > int(State) ? Mixed : State;
    State = State * 3 - (Bias - State);
  }
  return Mixed;
}

__global__ void chainOfScaledSums(int *Out, const unsigned *In, int Steps,
                                  unsigned Bias) {
  Out[threadIdx.x] = mixStates(In[threadIdx.x], Steps, Bias);
}

WORKLOAD(chainOfScaledSums) {
  auto In = R.random<unsigned>(64, 0, 1 << 30);
  auto Out = R.zeros<int>(64);
  R.launch(KERNEL(chainOfScaledSums), {1, 64})(Out.Device, In.Device, 12,
                                               1241U);
  R.expect(Out,
           tabulate(64, [&](int I) { return mixStates(In[I], 12, 1241); }));
}
