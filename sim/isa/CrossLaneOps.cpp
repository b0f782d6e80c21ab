// Instructions that move values between lanes, or between a lane and a scalar.

#include "sim/isa/Lanes.h"
#include "sim/isa/OpTable.h"
#include "llvm/Support/MathExtras.h"

using namespace sim;

namespace {

uint32_t valueInLane(const Wave &W, const Operand &O, unsigned Lane) {
  return O.From == Operand::Vector ? W.V[O.Register][Lane]
                                   : W.read<uint32_t>(O);
}

unsigned namedLane(const Wave &W, const Instruction &I) {
  return W.read<uint32_t>(I.Src[1]) % WaveSize;
}

/// The destination field of these instructions names a scalar register.
void readLane(Wave &W, const Instruction &I, unsigned Lane) {
  W.S[I.Dst.Register % Scc] = valueInLane(W, I.Src[0], Lane);
}

/// Each lane takes the value of the lane that \p Source names, or 0 if that one
/// is not active.
template <typename F>
void pull(Wave &W, const Instruction &I, const Operand &From, const F &Source) {
  Row Result;
  for (unsigned Lane = 0; Lane < WaveSize; ++Lane) {
    unsigned Other = Source(Lane);
    Result[Lane] = bit(W.exec(), Other) ? W.V[From.Register][Other] : 0;
  }
  writeRow(W.V[I.Dst.Register], Result, W.exec());
}

unsigned addressedLane(const Wave &W, const Instruction &I, unsigned Lane) {
  return (W.V[I.Src[VectorAddress].Register][Lane] + I.Offset) / 4 % WaveSize;
}

void permuteBackward(Wave &W, const Instruction &I) {
  pull(W, I, I.Src[Data],
       [&](unsigned Lane) { return addressedLane(W, I, Lane); });
}

void permuteForward(Wave &W, const Instruction &I) {
  Row Result = {};
  forEachLane(W.exec(), [&](unsigned Lane) {
    Result[addressedLane(W, I, Lane)] = W.V[I.Src[Data].Register][Lane];
  });
  writeRow(W.V[I.Dst.Register], Result, W.exec());
}

/// The lane that \p Lane reads, among its 32, under a swizzle \p Pattern.
unsigned swizzleSource(unsigned Pattern, unsigned Lane) {
  unsigned Mask = bits(Pattern, 0, 5), Middle = bits(Pattern, 5, 5);
  if (Pattern >= 0xE000) { // FFT
    unsigned Reversed = llvm::reverseBits(Lane) >> 27;
    return Reversed >> std::popcount(Mask) | (Lane & Mask);
  }
  if (Pattern >= 0xC000) { // Rotation
    unsigned Moved = bit(Pattern, 10) ? Lane - Middle : Lane + Middle;
    return (Lane & Mask) | (Moved & ~Mask & 31);
  }
  if (Pattern >= 0x8000) // Within each group of four
    return (Lane & ~3) | bits(Pattern, Lane % 4 * 2, 2);
  return ((Lane & Mask) | Middle) ^ bits(Pattern, 10, 5);
}

void swizzle(Wave &W, const Instruction &I) {
  pull(W, I, I.Src[VectorAddress], [&](unsigned Lane) {
    return (Lane & 32) | swizzleSource(I.Offset, Lane % 32);
  });
}

} // namespace

void sim::addCrossLaneOps(OpTable &Table) {
  Table.custom(
      "v_readfirstlane_b32",
      [](Wave &W, const Instruction &I) { readLane(W, I, firstLane(W)); },
      Type::U32);
  Table.custom(
      "v_readlane_b32",
      [](Wave &W, const Instruction &I) { readLane(W, I, namedLane(W, I)); },
      Type::U32, Type::U32);
  Table.custom(
      "v_writelane_b32",
      [](Wave &W, const Instruction &I) {
        W.V[I.Dst.Register][namedLane(W, I)] = W.read<uint32_t>(I.Src[0]);
      },
      Type::U32, Type::U32);
  Table.custom(
      "v_swap_b32",
      [](Wave &W, const Instruction &I) {
        forEachLane(W.exec(), [&](unsigned Lane) {
          std::swap(W.V[I.Dst.Register][Lane], W.V[I.Src[0].Register][Lane]);
        });
      },
      Type::U32);
  Table.custom("ds_bpermute_b32", permuteBackward);
  Table.custom("ds_permute_b32", permuteForward);
  Table.custom("ds_swizzle_b32", swizzle);
}
