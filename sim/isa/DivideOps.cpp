// The three helpers around which the compiler builds a correctly rounded
// division: scale the operands, refine a reciprocal, then mend special cases.

#include "sim/isa/Floats.h"

using namespace sim;

namespace {

template <typename T> constexpr int DivisionScale = sizeof(T) == 4 ? 64 : 128;

/// Scales \p X, which is one of the other two operands, so that no step of the
/// division meets a denormal. The flag asks v_div_fmas to undo the scaling.
template <typename T>
Flagged<T> scaleForDivision(T X, T Denominator, T Numerator) {
  constexpr int HugeRatio = sizeof(T) == 4 ? 96 : 768;
  const T Up = powerOfTwo<T>(DivisionScale<T>), Down = 1 / Up;
  auto IsTiny = [](T Value) { return biasedExponent(Value) == 0; };
  bool TinyReciprocal = IsTiny(1 / Denominator);
  bool TinyQuotient = IsTiny(Numerator / Denominator);
  if (Numerator == 0 || Denominator == 0)
    return {std::numeric_limits<T>::quiet_NaN(), false};
  if (biasedExponent(Numerator) - biasedExponent(Denominator) >= HugeRatio)
    return {X == Denominator ? X * Up : X, true};
  if (IsTiny(Denominator))
    return {X * Up, false};
  if (TinyReciprocal && TinyQuotient)
    return {X == Denominator ? X * Down : X, true};
  if (TinyReciprocal)
    return {X * Down, false};
  if (TinyQuotient)
    return {X == Numerator ? X * Up : X, true};
  bool TinyRemainder = biasedExponent(Numerator) <= Format<T>::Fraction + 1;
  return {TinyRemainder ? X * Up : X, false};
}

/// A * B + C, scaled back to where the quotient belongs and rounded only once.
template <typename T> [[gnu::noinline]] T unscaledFma(T A, T B, T C) {
  const T Up = powerOfTwo<T>(DivisionScale<T>), Down = 1 / Up;
  T Sum = std::fma(A, B, C);
  if (biasedExponent(C) > Format<T>::Bias)
    return Sum * Up;
  // A denormal result is rounded again, which matters only if Sum is a tie.
  T Result = Sum * Down, Lost = std::fma(A, B, C - Sum);
  T Step = std::numeric_limits<T>::denorm_min() * Up;
  if (Lost == 0 || std::abs(Sum - Result * Up) != Step / 2)
    return Result;
  return std::copysign((Sum + std::copysign(Step / 2, Lost)) * Down, Sum);
}

template <typename T> T fixQuotient(T Quotient, T Denominator, T Numerator) {
  using F = Format<T>;
  BitsOf<T> Sign = (toBits(Denominator) ^ toBits(Numerator)) & F::Sign;
  bool Infinite = Denominator == T(0) || isInfinite(Numerator);
  bool Zero = Numerator == T(0) || isInfinite(Denominator);
  if (isNan(Numerator) || isNan(Denominator))
    return quieted(isNan(Numerator) ? Numerator : Denominator);
  if (Infinite && Zero)
    return fromBits<T>(F::Sign | F::Infinity | F::Quiet);
  int Ratio = biasedExponent(Numerator) - biasedExponent(Denominator);
  if (Zero || (!Infinite && Ratio < -(F::Bias + F::Fraction)))
    return fromBits<T>(Sign);
  bool Overflows = Infinite || !isFinite(Quotient);
  return fromBits<T>(Sign | (Overflows ? F::Infinity : magnitude(Quotient)));
}

template <typename T> void addDivision(OpTable &Table) {
  std::string Suffix = Format<T>::Suffix;
  Table.vector(
      "v_div_scale" + Suffix,
      [](T X, T D, T N) { return scaleForDivision(X, D, N); }, KeepsDenormals);
  Table.vector(
      "v_div_fmas" + Suffix,
      [](T A, T B, T C, bool Scaled) {
        return Scaled ? unscaledFma(A, B, C) : std::fma(A, B, C);
      },
      KeepsDenormals);
  Table.vector("v_div_fixup" + Suffix,
               [](T Q, T D, T N) { return fixQuotient(Q, D, N); });
}

} // namespace

void sim::addDivideOps(OpTable &Table) {
  addDivision<float>(Table);
  addDivision<double>(Table);
  Table.vector("v_div_fixup_legacy_f16",
               [](Half Q, Half D, Half N) { return fixQuotient(Q, D, N); });
  Table.alias("v_div_fixup_f16", "v_div_fixup_legacy_f16", KeepsRest);
}
