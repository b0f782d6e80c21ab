// Each operation and type of the language, as the compiler chooses to lower it.

#include "tests/sim/Conformance.h"

template <typename U> static void integers() {
  using S = std::make_signed_t<U>;
  // Wide enough that promotion never makes an overflow signed.
  using W = std::conditional_t<sizeof(U) < 4, U32, U>;
  constexpr unsigned Size = 8 * sizeof(U);
  auto Check = [](const char *Name, auto Function) {
    sameOnBothUnits(Name + std::to_string(Size), Function);
  };
  Check("add", [](U A, U B, U C) { return U(A + B + C); });
  Check("sub", [](U A, U B) { return U(A - B); });
  Check("mad", [](U A, U B, U C) { return U(W(A) * B + C); });
  Check("udiv", [](U A, U B) { return U(B ? A / B ^ A % B : 0); });
  Check("sdiv", [](S A, S B) { return S(B && B != -1 ? A / B ^ A % B : 0); });
  Check("divide by constants", [](S A, U B) { return U(A / 7 + B % 10); });
  Check("logic", [](U A, U B, U C) { return U((A & ~B) | (~(A ^ C) & B)); });
  Check("shl", [](U A, U B, U C) { return U((W(A) << B % Size) + C); });
  Check("lshr", [](U A, U B) { return U(A >> B % Size); });
  Check("ashr", [](S A, U B) { return S(A >> B % Size); });
  Check("rotate",
        [](U A, U B) { return U(W(A) << B % Size | A >> -W(B) % Size); });
  Check("unsigned order",
        [](U A, U B, U C) { return U(std::max(std::min(A, B), C)); });
  Check("signed order",
        [](S A, S B, S C) { return S(std::min(std::max(A, B), C)); });
  Check("compare", [](U A, U B) {
    return (A < B) | (A == B) << 1 | (S(A) <= S(B)) << 2 | (S(A) > 100) << 3 |
           (A >= 200) << 4;
  });
  Check("abs", [](S A) { return U(A < 0 ? -W(A) : A); });
  Check("count bits", [](U A) {
    return __builtin_popcountll(A) +
           (A ? __builtin_clzll(A) * 128 + __builtin_ctzll(A) * 16384 : 0);
  });
  Check("overflow", [](U A, U B) {
    U X;
    S Y;
    return __builtin_add_overflow(A, B, &X) |
           __builtin_sub_overflow(S(A), S(B), &Y) << 1 |
           __builtin_mul_overflow(A, B, &X) << 2 |
           __builtin_mul_overflow(S(A), S(B), &Y) << 3;
  });
  Check("saturate", [](U A, U B) {
    return U(__builtin_elementwise_add_sat(A, B) ^
             __builtin_elementwise_sub_sat(S(A), S(B)));
  });
}

static void wideIntegers() {
  using Wide = unsigned __int128;
  sameOnBothUnits("mulhi", [](U64 A, U64 B) { return U64(Wide(A) * B >> 64); });
  sameOnBothUnits("widening mad",
                  [](I32 A, I32 B, U64 C) { return U64(I64(A) * B) + C; });
  sameOnBothUnits("24-bit products", [](U32 A, U32 B) {
    // With + for ^, LLVM 19 drops the masks.
    return U64(A & 0xFFFFFF) * (B & 0xFFFFFF) ^
           I64(I32(A << 8) >> 8) * (I32(B << 8) >> 8);
  });
  sameOnBothUnits("reverse", [](U64 A) {
    return __builtin_bitreverse64(A) + __builtin_bswap64(A);
  });
  sameOnBothUnits("fields", [](U64 A, U32 B) {
    return U64(I64(A << 20) >> 41) + (B >> 5 & 0x3FF) + (I32(B << 3) >> 20);
  });
  sameOnBothUnits("wide literals", [](U64 A) {
    return (A & 0xFFFF0000) + (I64(A) < -100000) + (A | U64(-70000));
  });
  sameOnBothUnits("bytes", [](U32 A, U32 B) {
    return U8(A >> 8) * U8(B >> 16) + (I8(A >> 24) + I16(B)) * 4U;
  });
}

template <typename T> static T hostMinimum(T A, T B) {
  return A != A || B < A || (A == B && std::signbit(float(B))) ? B : A;
}

/// Keeps signaling NaNs, on which hosts disagree, out of min and max.
template <typename T> __host__ __device__ T quiet(T X) {
  return X != X ? T(NAN) : X;
}

template <typename T> static void floats() {
  std::string Size = std::to_string(8 * sizeof(T));
  same("add" + Size, [](T A, T B) { return T(A + B); });
  same("sub" + Size,
       [](T A, T B) { return T(__builtin_elementwise_abs(A) - B); });
  same("mul" + Size, [](T A, T B) { return T(-A * B); });
  same("constants" + Size, [](T A) { return T(T(A * T(0.5)) + T(3.25)); });
  compare(
      "fma" + Size,
      [](T A, T B, T C) { return __builtin_elementwise_fma(A, B, C); },
      [](T A, T B, T C) {
        if constexpr (sizeof(T) == 2)
          return T(double(A) * double(B) + double(C));
        else
          return std::fma(A, B, C);
      });
  // For halves, the compiler uses the approximate instructions as they are.
  auto Divide = [](T A, T B) { return T(A / B); };
  auto Root = [](T A) { return __builtin_elementwise_sqrt(A); };
  compare("div" + Size, Divide, Divide, sizeof(T) == 2);
  compare("sqrt" + Size, Root, Root, sizeof(T) == 2);
  same("floor" + Size, [](T A) { return __builtin_elementwise_floor(A); });
  same("ceil" + Size, [](T A) { return __builtin_elementwise_ceil(A); });
  same("trunc" + Size, [](T A) { return __builtin_elementwise_trunc(A); });
  same("rint" + Size, [](T A) { return __builtin_elementwise_rint(A); });
  same("round" + Size, [](T A) { return __builtin_elementwise_round(A); });
  compare(
      "min" + Size,
      [](T A, T B) { return __builtin_elementwise_min(quiet(A), quiet(B)); },
      [](T A, T B) { return hostMinimum(A, B); });
  compare(
      "max" + Size,
      [](T A, T B) { return __builtin_elementwise_max(quiet(A), quiet(B)); },
      [](T A, T B) { return T(-hostMinimum<T>(-A, -B)); });
  same("compare" + Size, [](T A, T B) {
    return (A < B) | (A == B) << 1 | !(A <= B) << 2 | (A < B || A > B) << 3 |
           !(A >= -B) << 4 | __builtin_isunordered(A, B) << 5;
  });
  same("classify" + Size, [](T A) {
    return __builtin_isfpclass(A, 0x0CC) | __builtin_isfpclass(A, 0x2A9) << 1 |
           __builtin_isfpclass(A, 0x1E2) << 2 |
           __builtin_isfpclass(A, 0x31A) << 3;
  });
  same("to int" + Size,
       [](T A) { return std::abs(double(A)) < 2e9 ? I32(A) : 0; });
  same("to unsigned" + Size,
       [](T A) { return A >= 0 && double(A) < 4e9 ? U32(A) : 0; });
  same("to long" + Size,
       [](T A) { return std::abs(double(A)) < 9e18 ? I64(A) : 0; });
  same("from short" + Size, [](I16 A) { return T(A); });
  same("from int" + Size, [](I32 A) { return T(A); });
  same("from unsigned" + Size, [](U32 A) { return T(A); });
  same("from long" + Size, [](I64 A) { return T(A); });
  same("from byte" + Size, [](U32 A) { return T(U8(A >> 16)); });
  same("to half" + Size, [](T A) { return Half(A); });
  same("to float" + Size, [](T A) { return float(A); });
  same("to double" + Size, [](T A) { return double(A); });
}

template <typename T> using Pair __attribute__((ext_vector_type(2))) = T;

template <typename T> __host__ __device__ Pair<T> quietPair(Pair<T> X) {
  return {quiet(X.x), quiet(X.y)};
}

static void packed() {
  same("pk f16", [](Half A, Half B, Half C) {
    Pair<Half> X = {A, B}, Y = {C, A};
    Pair<Half> Product = X * Y.yx;
    return quietPair<Half>(X.xx - Product);
  });
  same("pk f32", [](float A, float B, float C) {
    Pair<float> X = {A, B}, Y = {C, A};
    return quietPair<float>(__builtin_elementwise_fma(X * Y.yx, -Y, X + 2.0F));
  });
  same("pk u16", [](U32 A, U32 B, U32 C) {
    auto X = as<Pair<U16>>(A), Y = as<Pair<U16>>(B), Z = as<Pair<U16>>(C);
    return __builtin_elementwise_max(X * Y.yx + Z, (X - 3) << (Y & 15));
  });
  same("pk i16", [](U32 A, U32 B) {
    auto X = as<Pair<I16>>(A), Y = as<Pair<I16>>(B);
    return __builtin_elementwise_min(__builtin_elementwise_add_sat(X, Y),
                                     X >> (Y & 15));
  });
  same("mixed fma",
       [](Half A, Half B, float C) { return __builtin_fmaf(A, -B, C); });
  same("mixed fma to half", [](Half A, float B, Half C) {
    return quietPair<Half>(Pair<Half>{Half(__builtin_fmaf(A, B, C)),
                                      Half(__builtin_fmaf(C, 2, B))});
  });
}

/// The device library promises a few ulps; the host's long double is the truth.
template <typename T> static void mathLibrary() {
  using L = long double;
#define UNARY(Name, Ulps)                                                      \
  compare(                                                                     \
      #Name + std::to_string(8 * sizeof(T)),                                   \
      [] __device__(T A) { return Name(A); },                                  \
      [](T A) { return T(Name##l(L(A))); }, Ulps)
#define BINARY(Name, Ulps)                                                     \
  compare(                                                                     \
      #Name + std::to_string(8 * sizeof(T)),                                   \
      [] __device__(T A, T B) { return Name(quiet(A), quiet(B)); },            \
      [](T A, T B) { return T(Name##l(L(A), L(B))); }, Ulps)
  UNARY(exp, 2);
  UNARY(exp2, 2);
  UNARY(log, 2);
  UNARY(log2, 2);
  UNARY(sin, 2);
  UNARY(cos, 2);
  UNARY(tan, 3);
  UNARY(asin, 3);
  UNARY(tanh, 2);
  UNARY(cbrt, 2);
  UNARY(erf, 2);
  BINARY(pow, 2);
  BINARY(atan2, 3);
  BINARY(hypot, 2);
  BINARY(fmod, 0);
  same("ldexp", [](T A, I32 B) { return std::ldexp(A, B); });
  same("frexp", [](T A) {
    int Exponent;
    T Fraction = std::frexp(A, &Exponent);
    return std::isfinite(A) ? Fraction + Exponent : Fraction;
  });
}

/// Quotients that are denormal, nearly overflow, or fall on a tie.
template <typename T> static void hardDivisions() {
  using Limits = std::numeric_limits<T>;
  same("tiny quotient", [](U32 A, U16 B) {
    return T(A) * Limits::denorm_min() / (T(B % 512) + 1);
  });
  same("huge divisor", [](U32 A, U32 B) {
    return T(A % 1000) / (Limits::max() / (T(B % 4096) / 512 + 1));
  });
  same("huge quotient", [](U32 A, U32 B) {
    return Limits::max() / (T(A) + 1) / (1 / (T(B) + 1));
  });
}

template <void (*...Parts)()> static void allOf() {
  (Parts(), ...);
  REQUIRE(Mismatches == 0);
}

int main(int Count, char **Arguments) {
  return runCase(
      Count, Arguments,
      {{"integers", allOf<integers<U8>, integers<U16>, integers<U32>,
                          integers<U64>, wideIntegers>},
       {"floats", allOf<floats<Half>, floats<float>, floats<double>, packed,
                        hardDivisions<float>, hardDivisions<double>>},
       {"math", allOf<mathLibrary<float>, mathLibrary<double>>}});
}
