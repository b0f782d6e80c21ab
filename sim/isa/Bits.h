// Bit fields, as instructions and descriptors are made of.

#ifndef HONE_SIM_ISA_BITS_H
#define HONE_SIM_ISA_BITS_H

#include <bit>
#include <cstdint>
#include <type_traits>

namespace sim {

/// A mask of the \p Count lowest bits, which may be none or all.
template <typename T> constexpr T lowBits(unsigned Count) {
  return Count >= 8 * sizeof(T) ? T(~T(0)) : T((T(1) << Count) - 1);
}

/// At most 32 bits of \p Word, starting at \p First.
constexpr uint32_t bits(uint64_t Word, unsigned First, unsigned Count) {
  return Word >> First & lowBits<uint64_t>(Count);
}

constexpr bool bit(uint64_t Word, unsigned Index) { return Word >> Index & 1; }

/// The field of \p Value at \p First, extended as T is. A field that passes the
/// top of the value ends there.
template <typename T>
constexpr T extract(T Value, unsigned First, unsigned Count) {
  constexpr unsigned Size = 8 * sizeof(T);
  if (!Count)
    return 0;
  unsigned Unused = Count < Size ? Size - Count : 0;
  return T(std::make_unsigned_t<T>(Value >> First) << Unused) >> Unused;
}

constexpr int32_t signedBits(uint64_t Word, unsigned First, unsigned Count) {
  return extract<int64_t>(Word, First, Count);
}

constexpr uint64_t join(uint32_t Low, uint32_t High) {
  return Low | uint64_t(High) << 32;
}

/// The unsigned integer that is as large as T.
template <typename T>
using BitsOf = std::conditional_t<
    sizeof(T) == 8, uint64_t,
    std::conditional_t<sizeof(T) == 4, uint32_t,
                       std::conditional_t<sizeof(T) == 2, uint16_t, uint8_t>>>;

template <typename T> constexpr BitsOf<T> toBits(T Value) {
  return std::bit_cast<BitsOf<T>>(Value);
}

/// Reads the low bits of \p Bits as a T.
template <typename T> constexpr T fromBits(uint64_t Bits) {
  return std::bit_cast<T>(BitsOf<T>(Bits));
}

// The bit searches of the scalar and vector units, which give -1 for no match.

template <typename T> constexpr int32_t firstSetBit(T Value) {
  return Value ? std::countr_zero(Value) : -1;
}

/// Counted from the top; in a signed value, the first bit unlike the sign.
template <typename T> constexpr int32_t lastSetBit(T Value) {
  BitsOf<T> Bits = std::is_signed_v<T> && Value < 0 ? ~Value : Value;
  return Bits ? std::countl_zero(Bits) : -1;
}

} // namespace sim

#endif
