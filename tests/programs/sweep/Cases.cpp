#include "tests/programs/sweep/Cases.h"
#include <random>

namespace {

u64 lowBits(unsigned Count) { return Count < 64 ? (1ULL << Count) - 1 : ~0ULL; }

std::vector<u64> specialIntegers(unsigned Width) {
  u64 Least = 1ULL << (Width - 1);
  std::vector<u64> Values = {0, 1, lowBits(Width), 2, 7, 8, Least, Least - 1};
  if (Width > 8)
    Values.insert(Values.end(), {32, 255, -229ULL & lowBits(Width)});
  if (Width > 16)
    Values.insert(Values.end(), {16, 0xffff, 16000000});
  if (Width > 32)
    Values.insert(Values.end(), {0xffffffff, -(1ULL << 31)});
  return Values;
}

std::vector<u64> specialFloats(unsigned Width, unsigned Fraction) {
  u64 Sign = 1ULL << (Width - 1), Unit = 1ULL << Fraction;
  u64 Infinity = Sign - Unit, One = Infinity / Unit / 2 * Unit;
  u64 NotANumber = Infinity + Unit / 2, Third = One - 2 * Unit + Unit / 3;
  u64 TooLargeForInt = std::min(One + 32 * Unit, Infinity - Unit);
  return {0,
          Sign,
          One,
          Sign | One,
          One + Unit,
          One - Unit,
          Third,
          Unit / 4,
          Sign | 1,
          Unit,
          Infinity,
          Sign | Infinity,
          Infinity - 1,
          NotANumber,
          TooLargeForInt,
          One + Unit + Unit / 2};
}

std::vector<u64> specialLanes(Format Type) {
  return Type.FractionBits
             ? specialFloats(8 * Type.LaneBytes, Type.FractionBits)
             : specialIntegers(8 * Type.LaneBytes);
}

/// A value of \p Type whose lanes come from \p LaneAt.
template <typename F> u64 fromLanes(Format Type, F LaneAt) {
  unsigned Width = 8 * Type.LaneBytes;
  u64 Whole = 0;
  for (unsigned Lane = 0; Lane < Type.Bytes / Type.LaneBytes; ++Lane)
    Whole |= (LaneAt(Lane) & lowBits(Width)) << Lane * Width;
  return Whole;
}

std::vector<Shaping> narrowingsFor(Format Type) {
  std::vector<Shaping> All;
  for (unsigned Bits : {7, 8, 9, 15, 16, 17, 23, 24, 25, 31, 32, 33}) {
    if (Type.FractionBits || Bits >= 8 * Type.LaneBytes)
      break;
    All.push_back(
        {0, fromLanes(Type, [&](unsigned) { return lowBits(Bits); }), 0});
    if (Type.Bytes == Type.LaneBytes)
      All.push_back({8 * Type.Bytes - Bits, ~0ULL, 0});
  }
  return All;
}

} // namespace

std::vector<Case> casesFor(Format Type, unsigned Operands) {
  std::vector<u64> Lanes = specialLanes(Type);
  // The lanes of a packed constant are equal in every other case.
  auto Folded = [&](size_t Index) {
    return Shaping{0, 0, fromLanes(Type, [&](unsigned Lane) {
                     return Lanes[(Index + Index % 2 * Lane) % Lanes.size()];
                   })};
  };
  std::vector<Shaping> Ways = narrowingsFor(Type);
  // The first case leaves all operands as they are loaded.
  std::vector<Case> All(1);
  for (size_t Index = 0; Operands > 1 && Index < Lanes.size(); ++Index)
    All.push_back({Folded(Index), Folded(Index ^ 1), Folded(3 * Index)});
  for (const Shaping &Way : Operands > 1 ? Ways : std::vector<Shaping>())
    All.push_back({Way, Way, Way});
  for (size_t Index = 0; Index < Lanes.size(); ++Index)
    Ways.push_back(Folded(Index));
  for (const Shaping &Way : Ways)
    for (unsigned Operand = 0; Operand < Operands; ++Operand)
      All.emplace_back()[Operand] = Way;
  return All;
}

std::vector<u64> samplesFor(Format Type) {
  std::mt19937_64 Random(Type.Bytes);
  std::vector<u64> Lanes = specialLanes(Type), All;
  unsigned Width = 8 * Type.LaneBytes;
  auto Ordinary = [&] {
    if (!Type.FractionBits)
      return u64(i64(Random()) >> (Random() % 2 ? 0 : Random() % 64));
    // From 1/8 to 32, with either sign.
    u64 Eighth = Lanes[2] - (3ULL << Type.FractionBits);
    return (Eighth + (Random() & lowBits(Type.FractionBits + 3))) |
           u64(Random() % 2) << (Width - 1);
  };
  for (size_t Operand = 0; Operand < 3; ++Operand)
    for (size_t Index = 0; Index < Samples; ++Index)
      All.push_back(fromLanes(Type, [&](unsigned Lane) {
        // Each run of 512 has all pairs of special values, and then others.
        size_t Pair = Index % 512;
        if (Pair < Lanes.size() * Lanes.size() && Operand < 2)
          return Lanes[(Operand ? Pair / Lanes.size() : Pair + Lane) %
                       Lanes.size()];
        return Random() % 4 == 0   ? Lanes[Random() % Lanes.size()]
               : Random() % 4 == 0 ? Random()
                                   : Ordinary();
      }));
  return All;
}

u64 withPlainNans(u64 Bits, Format Type) {
  unsigned Width = 8 * Type.LaneBytes;
  u64 Infinity = lowBits(Width - 1) & ~lowBits(Type.FractionBits);
  return fromLanes(Type, [&](unsigned Lane) {
    u64 Own = Bits >> Lane * Width;
    return Type.FractionBits && (Own & lowBits(Width - 1)) > Infinity ? ~0ULL
                                                                      : Own;
  });
}
