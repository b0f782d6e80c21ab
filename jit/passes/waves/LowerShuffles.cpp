// Picks the instruction for a shuffle with known sources. A DPP modifier costs
// nothing when it joins the arithmetic that follows, a swizzle needs no
// address, and the rest go through the LDS crossbar. All three read 0 from a
// lane that is switched off.
//
// Legality: the instruction reads the same lane as the map does, in each lane
// that is used.

#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/pins/Pins.h"
#include "jit/passes/waves/Dpp.h"
#include "jit/passes/waves/Shuffle.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace hone {
namespace {

std::optional<unsigned> dppControlFor(const LaneMap &Map, const KernelView &K) {
  bool IsGfx9 = !K.has("+gfx10-insts");
  for (unsigned Control : seq(DppControls))
    if (Map.agreesWith([&](int Lane) {
          return dppSource(Control, Lane, IsGfx9).value_or(-1);
        }))
      return Control;
  return std::nullopt;
}

/// A swizzle stays within 32 lanes.
std::optional<unsigned> swizzleFor(const LaneMap &Map) {
  constexpr unsigned Within = 31, FlipShift = 10;
  std::optional<LaneMap::Bitwise> Bits = Map.bitwise();
  if (!Bits || !Map.agreesWith([&](int Lane) {
        return (Lane & (Bits->Keep | ~Within)) ^ (Bits->Flip & Within);
      }))
    return std::nullopt;
  return (Bits->Keep & Within) | (Bits->Flip & Within) << FlipShift;
}

Value *addressFor(const LaneMap &Map, IRBuilder<> &Builder) {
  Value *Byte = Builder.CreateShl(createLaneId(Builder), 2);
  if (std::optional<int> Shift = Map.shift())
    return Builder.CreateAdd(Byte, Builder.getInt32(4 * *Shift));
  auto [Keep, Flip] = Map.bitwise().value_or(LaneMap::Bitwise{});
  return Builder.CreateXor(Builder.CreateAnd(Byte, 4ULL * Keep), 4ULL * Flip);
}

Value *instructionFor(Instruction &Shuffle, const KernelView &K) {
  IRBuilder<> Builder(&Shuffle);
  Value *Data = Shuffle.getOperand(0);
  LaneMap Map = laneMapOf(Shuffle);
  if (Map.shift() == 0)
    return Data;
  if (std::optional<unsigned> Control = dppControlFor(Map, K))
    return createDpp(Builder, Data, *Control);
  if (std::optional<unsigned> Pattern = swizzleFor(Map))
    return Builder.CreateIntrinsic(Intrinsic::amdgcn_ds_swizzle, {},
                                   {Data, Builder.getInt32(*Pattern)});
  return Builder.CreateIntrinsic(Intrinsic::amdgcn_ds_bpermute, {},
                                 {addressFor(Map, Builder), Data});
}

} // namespace

PreservedAnalyses lowerShuffles(KernelView &K) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(K.Kernel)))
    if (isShuffle(I)) {
      I.replaceAllUsesWith(instructionFor(I, K));
      I.eraseFromParent();
      Changed = true;
    }
  hidePermutedLanes(K.Kernel);
  return keptBranches(Changed);
}

} // namespace hone
