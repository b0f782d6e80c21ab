// Floating-point facts and steps that several instructions share.

#ifndef HONE_SIM_ISA_FLOATS_H
#define HONE_SIM_ISA_FLOATS_H

#include "sim/isa/OpTable.h"
#include <algorithm>
#include <cmath>
#include <limits>

namespace sim {

template <typename T> struct Format {
  static constexpr int Fraction = sizeof(T) == 2   ? 10
                                  : sizeof(T) == 4 ? 23
                                                   : 52;
  static constexpr int Bias = sizeof(T) == 2 ? 15 : sizeof(T) == 4 ? 127 : 1023;
  static constexpr BitsOf<T> Sign = BitsOf<T>(1) << (8 * sizeof(T) - 1);
  static constexpr BitsOf<T> Infinity = BitsOf<T>(2 * Bias + 1) << Fraction;
  static constexpr BitsOf<T> LeastNormal = BitsOf<T>(1) << Fraction;
  static constexpr BitsOf<T> Quiet = LeastNormal / 2;
  static constexpr const char *Suffix = sizeof(T) == 2   ? "_f16"
                                        : sizeof(T) == 4 ? "_f32"
                                                         : "_f64";
};

/// The type in which the host computes with a T.
template <typename T>
using Computed = std::conditional_t<sizeof(T) == 2, float, T>;

template <typename T> BitsOf<T> magnitude(T X) {
  return toBits(X) & BitsOf<T>(Format<T>::Sign - 1);
}
template <typename T> int biasedExponent(T X) {
  return magnitude(X) >> Format<T>::Fraction;
}
template <typename T> bool isNan(T X) {
  return magnitude(X) > Format<T>::Infinity;
}
template <typename T> bool isInfinite(T X) {
  return magnitude(X) == Format<T>::Infinity;
}
template <typename T> bool isFinite(T X) {
  return magnitude(X) < Format<T>::Infinity;
}
template <typename T> bool isSignaling(T X) {
  return isNan(X) && !(toBits(X) & Format<T>::Quiet);
}
template <typename T> bool isNegative(T X) {
  return toBits(X) & Format<T>::Sign;
}
template <typename T> T quieted(T X) {
  return fromBits<T>(toBits(X) | Format<T>::Quiet);
}
/// A denormal becomes a zero of its sign.
template <typename T> T flushed(T X) {
  return biasedExponent(X) ? X : fromBits<T>(toBits(X) & Format<T>::Sign);
}
template <typename T> T powerOfTwo(int Exponent) {
  return fromBits<T>(BitsOf<T>(Exponent + Format<T>::Bias)
                     << Format<T>::Fraction);
}

/// Rounded once: a double holds enough of a sum of halves to decide.
template <typename T> T fusedMultiplyAdd(T A, T B, T C) {
  if constexpr (sizeof(T) == 2)
    return T(double(A) * double(B) + double(C));
  else
    return std::fma(A, B, C);
}

/// IEEE 754-2008's minNum or maxNum, with -0 below +0.
template <bool Larger, typename T> T extreme(T A, T B) {
  if (isSignaling(A) || isSignaling(B))
    return quieted(isSignaling(A) ? A : B);
  bool ALess = A < B || (A == B && isNegative(A));
  return isNan(B) || (!isNan(A) && ALess != Larger) ? A : B;
}

/// Converts to an integer as the GPU does: NaN is 0, and the range is clamped.
template <typename To, typename From> To toInteger(From X) {
  using Limits = std::numeric_limits<To>;
  double Value = isNan(X) ? 0 : double(X);
  return To(std::clamp<double>(Value, Limits::min(), Limits::max()));
}

template <typename To> To saturate(int64_t Value) {
  using Limits = std::numeric_limits<To>;
  return std::clamp<int64_t>(Value, Limits::min(), Limits::max());
}

/// The 8-bit floats of gfx942, which have no infinity and no negative zero.
enum class Fp8 : uint8_t {};
enum class Bf8 : uint8_t {};
enum class BFloat : uint16_t {};

float toFloat(Fp8 X);
float toFloat(Bf8 X);
inline float toFloat(BFloat X) { return fromBits<float>(uint32_t(X) << 16); }

} // namespace sim

#endif
