// The helpers that random kernels call.

#ifndef HONE_TESTS_PROGRAMS_RANDOM_PRELUDE_H
#define HONE_TESTS_PROGRAMS_RANDOM_PRELUDE_H

#include "kernels/Harness.h"
#include <cstdint>

template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

/// Replaces a NaN, since Hone does not promise to keep its payload.
/// -ffast-math would remove a test for one, unless it is made on the bits.
template <typename T> __device__ T steady(T Value) {
  if constexpr (std::is_integral_v<T>) {
    return Value;
  } else {
    constexpr uint64_t Infinity =
        sizeof(T) == 4 ? 0xffULL << 23 : 0x7ffULL << 52;
    auto Bits = __builtin_bit_cast(BitsOf<T>, Value);
    return BitsOf<T>(Bits << 1) > Infinity << 1 ? T(7) : Value;
  }
}

template <typename T> __device__ uint64_t toBits(T Value) {
  return __builtin_bit_cast(BitsOf<T>, steady(Value));
}

template <typename T> __device__ T fromBits(uint64_t Value) {
  return __builtin_bit_cast(T, BitsOf<T>(Value));
}

/// A remainder as code that takes a linear id apart writes it.
template <typename T> __device__ T inPlane(T Id, T Width, T Height) {
  return Id - Id / (Width * Height) * Width * Height;
}

/// Moves a value to another domain: a float keeps all its bits as an integer,
/// and an integer becomes a float of moderate size.
template <typename To, typename From> __device__ To as(From Value) {
  if constexpr (std::is_integral_v<To> == std::is_integral_v<From>)
    return To(Value);
  else if constexpr (std::is_integral_v<To>)
    return To(toBits(Value) ^ toBits(Value) >> 32);
  else
    return To(short(Value ^ Value >> 16)) * To(0x1p-13);
}

#endif
