// The floating-point arithmetic of the vector unit.

#include "sim/isa/Floats.h"
#include <numbers>

using namespace sim;
using llvm::Twine;

namespace {

/// The bit that v_cmp_class tests: NaNs first, then from -infinity upwards.
template <typename T> unsigned floatClass(T X) {
  if (isNan(X))
    return isSignaling(X) ? 0 : 1;
  unsigned Size =
      (magnitude(X) != 0) + (biasedExponent(X) != 0) + isInfinite(X);
  return isNegative(X) ? 5 - Size : 6 + Size;
}

template <typename T> void addFloatComparisons(OpTable &Table) {
  auto Add = [&](const char *Name, auto Function, unsigned Traits = 0) {
    std::string Rest = Name + std::string(Format<T>::Suffix);
    Table.vector("v_cmp_" + Rest, Function, Traits);
    Table.alias("v_cmpx_" + Rest, "v_cmp_" + Rest, WritesExec);
  };
  auto AddBoth = [&]<typename F>(const char *Name, const char *Opposite, F) {
    Add(Name, [](T A, T B) { return F()(A, B); });
    Add(Opposite, [](T A, T B) { return !F()(A, B); });
  };
  AddBoth("f", "tru", [](T, T) { return false; });
  AddBoth("lt", "nlt", std::less());
  AddBoth("eq", "neq", std::equal_to());
  AddBoth("le", "nle", std::less_equal());
  AddBoth("gt", "ngt", std::greater());
  AddBoth("ge", "nge", std::greater_equal());
  AddBoth("lg", "nlg", [](T A, T B) { return A < B || A > B; });
  AddBoth("u", "o", [](T A, T B) { return isNan(A) || isNan(B); });
  Add(
      "class",
      [](T A, uint32_t Classes) { return bit(Classes, floatClass(A)); },
      KeepsDenormals);
}

template <typename T> T scaled(T X, int32_t Exponent) {
  if constexpr (sizeof(T) == 8)
    return std::ldexp(X, Exponent);
  else
    return T(double(X) * powerOfTwo<double>(std::clamp(Exponent, -400, 400)));
}

template <typename T> T median(T A, T B, T C) {
  if (isNan(A) || isNan(B) || isNan(C))
    return extreme<false>(extreme<false>(A, B), C);
  return extreme<true>(extreme<false>(A, B),
                       extreme<false>(extreme<true>(A, B), C));
}

template <typename T> void addFloatArithmetic(OpTable &Table) {
  using C = Computed<T>;
  using Exponent = std::conditional_t<sizeof(T) == 2, int16_t, int32_t>;
  auto Add = [&](const Twine &Name, auto Function, unsigned Traits = 0) {
    Table.vector(Name + Format<T>::Suffix, Function, Traits);
  };
  // The 16-bit operations that came with op_sel keep the other half.
  unsigned Newer = sizeof(T) == 2 ? KeepsRest : 0;
  addFloatComparisons<T>(Table);
  Add("v_add", [](T A, T B) { return T(A + B); });
  Add("v_mul", [](T A, T B) { return T(A * B); });
  Add("v_min", [](T A, T B) { return extreme<false>(A, B); });
  Add("v_max", [](T A, T B) { return extreme<true>(A, B); });
  Add("v_fma", [](T A, T B, T D) { return fusedMultiplyAdd(A, B, D); }, Newer);
  Add("v_trunc", [](T A) { return T(std::trunc(C(A))); });
  Add("v_ceil", [](T A) { return T(std::ceil(C(A))); });
  Add("v_floor", [](T A) { return T(std::floor(C(A))); });
  Add("v_rndne", [](T A) {
    // Only x.5 is rounded to even: the mode register plays no part.
    C Away = std::round(C(A));
    bool IsTie = std::abs(Away - C(A)) == C(0.5);
    return T(IsTie ? 2 * std::round(C(A) / 2) : Away);
  });
  Add("v_fract", [](T A) {
    T Fraction = T(C(A) - std::floor(C(A)));
    return Fraction >= T(1) ? fromBits<T>(toBits(T(1)) - 1) : Fraction;
  });
  Add("v_ldexp", [](T A, Exponent By) { return scaled(A, By); });
  Add("v_frexp_mant", [](T A) {
    int Ignored;
    return T(std::frexp(C(A), &Ignored));
  });
  Add("v_frexp_exp_i" + Twine(8 * sizeof(Exponent)), [](T A) {
    int Result = 0;
    if (isFinite(A))
      std::frexp(C(A), &Result);
    return Exponent(Result);
  });
  if constexpr (sizeof(T) < 8) {
    Add("v_sub", [](T A, T B) { return T(A - B); });
    Add("v_subrev", [](T A, T B) { return T(B - A); });
    Add(
        "v_min3",
        [](T A, T B, T D) { return extreme<false>(extreme<false>(A, B), D); },
        Newer);
    Add(
        "v_max3",
        [](T A, T B, T D) { return extreme<true>(extreme<true>(A, B), D); },
        Newer);
    Add("v_med3", [](T A, T B, T D) { return median(A, B, D); }, Newer);
    auto Unfused = [](T A, T B, T D) { return T(flushed(T(A * B)) + D); };
    for (const char *Name : {"v_mad", "v_mac", "v_madak"})
      Add(Name, Unfused, NoDenormals | Newer);
    Add(
        "v_madmk", [](T A, T D, T K) { return decltype(Unfused)()(A, K, D); },
        NoDenormals | Newer);
  }
}

/// Rounds to nearest, or if skewed to the neighbour on the other side of an
/// inexact value. That is still within the 1 ulp that the ISA allows.
template <typename T, bool Skew, typename Wide> T approximate(Wide Exact) {
  T Nearest = T(Exact);
  if (!Skew || !isFinite(Nearest) || Wide(Nearest) == Exact)
    return Nearest;
  int Step = std::abs(Exact) > std::abs(Wide(Nearest)) ? 1 : -1;
  return fromBits<T>(toBits(Nearest) + Step);
}

/// The sine of an angle in turns, exact at each quarter.
double sineOfTurns(double Turns) {
  double Angle = Turns - std::round(Turns);
  if (std::abs(Angle) > 0.25)
    Angle = std::copysign(0.5, Angle) - Angle;
  return Turns == 0 ? Turns : std::sin(2 * std::numbers::pi * Angle);
}

template <typename T, bool Skew> void addApproximations(OpTable &Table) {
  // Only a skewed double needs to know on which side the exact value lies.
  using Wide = std::conditional_t<sizeof(T) == 8 && Skew, long double, double>;
  unsigned Flush = sizeof(T) == 4 ? NoDenormals : 0;
  auto Add = [&]<typename F>(const Twine &Name, F, unsigned Traits) {
    Table.vector(
        Name + Format<T>::Suffix,
        [](T A) { return approximate<T, Skew>(F()(Wide(A))); },
        Transcendental | Traits);
  };
  Add(
      "v_rcp",
      [](Wide A) {
        // Newton's method cannot mend the reciprocal of a fraction of all ones,
        // and division is correctly rounded, so the hardware's must be nearest.
        bool MustBeNearest =
            Skew && std::countr_one(toBits(T(A))) >= Format<T>::Fraction;
        return MustBeNearest ? Wide(T(1 / double(A))) : 1 / A;
      },
      Flush);
  Add("v_rsq", [](Wide A) { return 1 / std::sqrt(A); }, Flush);
  Add("v_sqrt", [](Wide A) { return std::sqrt(A); }, Flush);
  if constexpr (sizeof(T) < 8) {
    Add("v_exp", [](Wide A) { return std::exp2(A); }, Flush);
    Add("v_log", [](Wide A) { return std::log2(A); }, Flush);
    Add("v_sin", [](Wide A) { return sineOfTurns(A); }, 0);
    Add(
        "v_cos", [](Wide A) { return sineOfTurns(A - std::round(A) + 0.25); },
        0);
  }
}

template <bool Skew> void addAllApproximations(OpTable &Table) {
  addApproximations<Half, Skew>(Table);
  addApproximations<float, Skew>(Table);
  addApproximations<double, Skew>(Table);
  Table.alias("v_rcp_iflag_f32", "v_rcp_f32");
}

/// The first 1201 bits of the fraction of 2/pi.
constexpr uint64_t TwoOverPi[] = {
    0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041,
    0xFE5163ABDEBBC561, 0xB7246E3A424DD2E0, 0x06492EEA09D1921C,
    0xFE1DEB1CB129A73E, 0xE88235F52EBB4484, 0xE99C7026B45F7E41,
    0x3991D639835339F4, 0x9C845F8BBDF9283B, 0x1FF897FFDE05980F,
    0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7, 0x4F463F669E5FEA2D,
    0x7527BAC7EBE5F17B, 0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08,
    0x56033046FC7B0000};

/// The 53-bit segment of 2/pi that matters when reducing the angle \p X.
double reductionSegment(double X, uint32_t Segment) {
  auto Word = [](size_t N) {
    return N < std::size(TwoOverPi) ? TwoOverPi[N] : 0;
  };
  int Exponent = biasedExponent(X);
  int First = int(Segment % 32) * 53 + std::max(Exponent - 1077, 0);
  __uint128_t Window =
      __uint128_t(Word(First / 64)) << 64 | Word(First / 64 + 1);
  uint64_t Digits = Window << First % 64 >> (128 - 53);
  return std::ldexp(double(Digits), (Exponent >= 1968 ? 128 : 0) - 53 - First);
}

/// Zero times anything is zero.
float legacyProduct(float A, float B) { return A == 0 || B == 0 ? 0 : A * B; }

void addFusedForms(OpTable &T) {
  auto Mixed = [](float A, float B, float C) {
    return Half(std::fma(A, B, C));
  };
  T.vector("v_fma_mixlo_f16", Mixed, MixedPrecision | KeepsRest);
  T.vector("v_fma_mixhi_f16", Mixed, MixedPrecision | KeepsRest | HighHalf);
  T.alias("v_fma_mix_f32", "v_fma_f32", MixedPrecision);
  T.alias("v_fmac_f32", "v_fma_f32");
  T.alias("v_fmac_f64", "v_fma_f64");
  T.alias("v_fmaak_f32", "v_fma_f32");
  T.vector("v_fmamk_f32",
           [](float A, float C, float K) { return std::fma(A, K, C); });
  T.vector("v_fma_legacy_f16",
           [](Half A, Half B, Half C) { return fusedMultiplyAdd(A, B, C); });
  T.vector(
      "v_mad_legacy_f16",
      [](Half A, Half B, Half C) { return Half(flushed(Half(A * B)) + C); },
      NoDenormals);
  T.vector("v_mul_legacy_f32",
           [](float A, float B) { return legacyProduct(A, B); });
  T.vector(
      "v_mad_legacy_f32",
      [](float A, float B, float C) {
        return flushed(legacyProduct(A, B)) + C;
      },
      NoDenormals);
  T.vector(
      "v_dot2_f32_f16",
      [](HalfPair A, HalfPair B, float C) {
        return float(double(A.Low) * double(B.Low) +
                     double(A.High) * double(B.High) + C);
      },
      NoDenormals);
  T.alias("v_dot2c_f32_f16", "v_dot2_f32_f16");
  T.alias("v_pk_fma_f16", "v_fma_legacy_f16");
  T.alias("v_pk_fmac_f16", "v_fma_legacy_f16");
}

} // namespace

void sim::addFloatOps(OpTable &Table, bool SkewApprox) {
  addFloatArithmetic<Half>(Table);
  addFloatArithmetic<float>(Table);
  addFloatArithmetic<double>(Table);
  addFusedForms(Table);
  if (SkewApprox)
    addAllApproximations<true>(Table);
  else
    addAllApproximations<false>(Table);
  Table.vector("v_trig_preop_f64",
               [](double X, uint32_t N) { return reductionSegment(X, N); });
  for (const char *Name : {"add_f16", "mul_f16", "min_f16", "max_f16",
                           "add_f32", "mul_f32", "fma_f32"})
    Table.alias("v_pk_" + Twine(Name), "v_" + Twine(Name));
}
