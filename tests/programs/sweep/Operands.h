// What the sweep's kernels and its host program share: the types, and the way
// in which a launch's arguments fold or narrow an operand.

#ifndef HONE_TESTS_PROGRAMS_SWEEP_OPERANDS_H
#define HONE_TESTS_PROGRAMS_SWEEP_OPERANDS_H

#include <cstdint>
#include <type_traits>

#ifdef __HIP__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

using i8 = int8_t;
using u8 = uint8_t;
using i16 = int16_t;
using u16 = uint16_t;
using i32 = int32_t;
using u32 = uint32_t;
using i64 = long long;
using u64 = unsigned long long;
using f16 = _Float16;
using bf16 = __bf16;
using f32 = float;
using f64 = double;
using i8x4 = i8 __attribute__((ext_vector_type(4)));
using u8x4 = u8 __attribute__((ext_vector_type(4)));
using i16x2 = i16 __attribute__((ext_vector_type(2)));
using u16x2 = u16 __attribute__((ext_vector_type(2)));
using i32x2 = i32 __attribute__((ext_vector_type(2)));
using f16x2 = f16 __attribute__((ext_vector_type(2)));
using f32x2 = f32 __attribute__((ext_vector_type(2)));

template <typename T>
using BitsOf = std::conditional_t<sizeof(T) <= 2,
                                  std::conditional_t<sizeof(T) == 1, u8, u16>,
                                  std::conditional_t<sizeof(T) == 4, u32, u64>>;

template <typename T> ANYWHERE BitsOf<T> bitsOf(T Value) {
  return __builtin_bit_cast(BitsOf<T>, Value);
}

template <typename T> ANYWHERE T fromBits(u64 Bits) {
  return __builtin_bit_cast(T, BitsOf<T>(Bits));
}

/// Enough of a type to make values for it, and to tell its NaNs.
struct Format {
  u8 Bytes, LaneBytes;
  u8 FractionBits; ///< 0 for an integer.
  u8 Unused;
};

template <typename T, typename = void> struct LaneOf {
  using Type = T;
};
template <typename T> struct LaneOf<T, std::void_t<decltype(T()[0])>> {
  using Type = std::decay_t<decltype(T()[0])>;
};

template <typename T> ANYWHERE constexpr Format formatOf() {
  using Lane = typename LaneOf<T>::Type;
  u8 Fraction = std::is_integral_v<Lane>     ? 0
                : std::is_same_v<Lane, bf16> ? 7
                : sizeof(Lane) == 2          ? 10
                : sizeof(Lane) == 4          ? 23
                                             : 52;
  return {sizeof(T), sizeof(Lane), Fraction, 0};
}

/// An argument that says what becomes of a loaded operand. The original knows
/// nothing of the result, and a variant knows what the launch has chosen.
struct Shaping {
  u32 SignShift = 0; ///< This many top bits become copies of the next.
  u64 Mask = ~0ULL, Constant = 0;

  template <typename T> ANYWHERE T apply(T Loaded) const {
    using Bits = BitsOf<T>;
    auto Shifted = std::make_signed_t<Bits>(bitsOf(Loaded) << SignShift);
    return fromBits<T>((Bits(Shifted >> SignShift) & Bits(Mask)) |
                       Bits(Constant));
  }
};

/// The samples of each operand, and the room for each operation's results.
constexpr int MaxThreads = 8192, MaxOperations = 32;
/// Each operation takes its samples this much further on, so that the compiler
/// sees no two with the same operands.
constexpr int SampleStep = 16;
constexpr int Samples = MaxThreads + MaxOperations * SampleStep;
constexpr int BlockThreads = 64;

#endif
