#include "tests/programs/sweep/Families.h"
#include "tests/programs/sweep/Table.h"
#include <cmath>
#include <limits>

namespace {

// The conditions of Table.h.

template <typename T> bool divides(T A, T B) {
  using Wide = decltype(A / B);
  return B &&
         !(std::is_signed_v<Wide> &&
           Wide(A) == std::numeric_limits<Wide>::min() && Wide(B) == Wide(-1));
}
template <typename T> bool shifts(T A, T B) { return u64(B) < 8 * sizeof(+A); }
template <typename T> bool isUnsigned(T) { return std::is_unsigned_v<T>; }
/// The host computes with narrower floats in float.
template <typename T> bool isWide(T) { return sizeof(T) >= 4; }
template <typename T> bool isBelow(T A, int Bits) {
  return std::abs(double(A)) < std::ldexp(1, Bits);
}

} // namespace

// NOLINTBEGIN(bugprone-*, misc-redundant-expression, performance-*)
#define OPEN(...) {#__VA_ARGS__, nullptr},
#define FIXED(Expression, Condition)                                           \
  {#Expression,                                                                \
   [](const Case &Launch,                                                      \
      const std::array<u64, 3> &Loaded) -> std::optional<u64> {                \
     [[maybe_unused]] T a = Launch[0].apply(fromBits<T>(Loaded[0])),           \
                        b = Launch[1].apply(fromBits<T>(Loaded[1])),           \
                        c = Launch[2].apply(fromBits<T>(Loaded[2]));           \
     if (!(Condition))                                                         \
       return std::nullopt;                                                    \
     return bitsOf(Expression);                                                \
   }},
#define FAMILY(Type, Operands, List, ...)                                      \
  [] {                                                                         \
    using T = Type;                                                            \
    return Family{#List "_" #Type,                                             \
                  formatOf<T>(),                                               \
                  Operands,                                                    \
                  {List(FIXED, OPEN, __VA_ARGS__)}};                           \
  }(),

std::vector<Family> familiesWithFloats() {
  return {FAMILIES_WITH_FLOATS(FAMILY)};
}

std::vector<Family> familiesWithoutFloats() {
  return {FAMILIES_WITHOUT_FLOATS(FAMILY)};
}
// NOLINTEND(bugprone-*, misc-redundant-expression, performance-*)
