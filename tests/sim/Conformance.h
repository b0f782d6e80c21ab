// Compares a function on the device with one on the host, over every pair of
// special values and over random bit patterns.

#ifndef HONE_TESTS_SIM_CONFORMANCE_H
#define HONE_TESTS_SIM_CONFORMANCE_H

#include "tests/sim/Check.h"
#include <cmath>
#include <cstring>
#include <limits>
#include <random>

using Half = _Float16;
using U8 = uint8_t;
using I8 = int8_t;
using U16 = uint16_t;
using I16 = int16_t;
using U32 = uint32_t;
using I32 = int32_t;
using U64 = uint64_t;
using I64 = int64_t;

template <typename T>
constexpr bool IsFloat = std::is_floating_point_v<T> || std::is_same_v<T, Half>;

template <typename T> __host__ __device__ T as(U64 Bits) {
  T Value;
  __builtin_memcpy(&Value, &Bits, sizeof(T));
  return Value;
}

template <typename T> __host__ __device__ U64 bitsOf(T Value) {
  U64 Bits = 0;
  __builtin_memcpy(&Bits, &Value, sizeof(T));
  return Bits;
}

template <typename T> std::vector<U64> specialValues() {
  constexpr U64 Sign = U64(1) << (8 * sizeof(T) - 1);
  if constexpr (IsFloat<T>) {
    U64 Infinity = bitsOf(T(INFINITY)), Normal = Infinity & -Infinity;
    std::vector<U64> Values = {0,
                               1,
                               3,
                               Normal - 1,
                               Normal,
                               3 * Normal,
                               Infinity - 1,
                               Infinity,
                               Infinity | Normal / 2};
    for (double X : {0.1, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 65504.0, 2147483648.0,
                     4294967296.0})
      Values.push_back(bitsOf(T(X)));
    for (size_t I = 0, Count = Values.size(); I < Count; ++I)
      Values.push_back(Values[I] | Sign);
    return Values;
  } else {
    return {0,        1,        2,          3,          7,        8,
            15,       16,       24,         31,         32,       33,
            63,       64,       0xFF,       0x8000,     0xFFFF,   0x10000,
            0x800000, 0xFFFFFF, 0x7FFF8000, 0xFFFFFFFF, Sign - 1, Sign,
            Sign + 1, U64(-2),  U64(-1)};
  }
}

constexpr int Samples = 4096;

/// The bits of operand \p Position in each sample.
template <typename T> std::vector<U64> operandSamples(int Position) {
  std::vector<U64> Special = specialValues<T>();
  std::mt19937_64 Random(Position + 1);
  size_t Stride = Position == 1 ? Special.size() : 1;
  return tabulate(Samples, [&](size_t I) -> U64 {
    if (I < Special.size() * Special.size())
      return Special[(Position < 2 ? I / Stride : Random()) % Special.size()];
    if (I % 2)
      return Random();
    // Operands of like size, whose sums round and whose quotients are not 0.
    if constexpr (IsFloat<T>)
      return bitsOf(T(I64(Random()) * 0x1p-58));
    U64 Bits = Random();
    return I64(Bits) >> Random() % 64;
  });
}

/// With one sample to a work-group, the operands are uniform and the compiler
/// uses the scalar unit.
enum class Spread { OverLanes, OverGroups };

template <Spread How, typename F, typename... Args, size_t... N>
__device__ void evaluate(const U64 *In, U64 *Out, F Function,
                         std::index_sequence<N...>) {
  int I =
      How == Spread::OverGroups ? blockIdx.x : blockIdx.x * 64 + threadIdx.x;
  Out[I] = bitsOf(Function(as<Args>(In[N * Samples + I])...));
}

template <Spread How, typename F, typename... Args>
__global__ void evaluateKernel(const U64 *__restrict In, U64 *__restrict Out,
                               F Function) {
  evaluate<How, F, Args...>(In, Out, Function,
                            std::index_sequence_for<Args...>());
}

template <typename T> bool agree(U64 Actual, T Expected, U64 Ulps) {
  if constexpr (IsFloat<T>)
    if (T X = as<T>(Actual); X != X || Expected != Expected)
      return X != X && Expected != Expected;
  return std::max(Actual, bitsOf(Expected)) -
             std::min(Actual, bitsOf(Expected)) <=
         Ulps;
}

inline int Mismatches;

[[gnu::noinline]] inline void reportMismatch(const std::string &Name,
                                             const std::vector<U64> &In, int I,
                                             U64 Actual, U64 Expected) {
  fprintf(stderr, "%s of", Name.c_str());
  for (size_t At = I; At < In.size(); At += Samples)
    fprintf(stderr, " %#lx", In[At]);
  fprintf(stderr, " is %#lx, not %#lx\n", Actual, Expected);
  ++Mismatches;
}

template <typename... Args> [[gnu::noinline]] std::vector<U64> allSamples() {
  std::vector<U64> In;
  int Position = 0;
  for (const std::vector<U64> &Column : {operandSamples<Args>(Position++)...})
    In.insert(In.end(), Column.begin(), Column.end());
  return In;
}

[[gnu::noinline]] inline std::vector<U64>
runSamples(const void *Kernel, Spread How, const std::vector<U64> &In) {
  Buffer<U64> Input(In), Output(Samples);
  U64 *From = Input, *To = Output;
  char Function = 0;
  void *Arguments[] = {&From, &To, &Function};
  int Threads = How == Spread::OverLanes ? 64 : 1;
  HIP(hipLaunchKernel(Kernel, Samples / Threads, Threads, Arguments));
  return Output.read();
}

template <Spread How, typename D, typename H, typename R, typename... Args,
          size_t... N>
void compareSamples(const std::string &Name, H Host, U64 Ulps,
                    std::index_sequence<N...>) {
  std::vector<U64> In = allSamples<Args...>();
  std::vector<U64> Out = runSamples(
      reinterpret_cast<const void *>(evaluateKernel<How, D, Args...>), How, In);
  for (int I = 0; I < Samples; ++I)
    if (R Expected = Host(as<Args>(In[N * Samples + I])...);
        !agree(Out[I], Expected, Ulps))
      return reportMismatch(Name, In, I, Out[I], bitsOf(Expected));
}

template <Spread How, typename D, typename H, typename R, typename... Args>
void compareAs(const std::string &Name, H Host, U64 Ulps,
               R (H::*)(Args...) const) {
  compareSamples<How, D, H, R, Args...>(Name, Host, Ulps,
                                        std::index_sequence_for<Args...>());
}

/// Both are lambdas without captures. Any NaN equals any other.
template <Spread How = Spread::OverLanes, typename D, typename H>
void compare(const std::string &Name, D, H Host, U64 Ulps = 0) {
  compareAs<How, D>(Name, Host, Ulps, &H::operator());
}

/// Compiles one function for both sides.
template <typename F> void same(const std::string &Name, F Function) {
  compare(Name, Function, Function);
}

template <typename F>
void sameOnBothUnits(const std::string &Name, F Function) {
  same(Name, Function);
  compare<Spread::OverGroups>("uniform " + Name, Function, Function);
}

#endif
