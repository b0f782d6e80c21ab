#include "jit/passes/waves/Dpp.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

using namespace llvm;

namespace hone {

std::optional<int> dppSource(unsigned Control, int Lane, bool IsGfx9) {
  constexpr int RowLanes = 16, WaveLanes = 64, None = -1;
  constexpr unsigned RowFromAbove = 0x100, RowFromBelow = 0x110,
                     RowRotation = 0x120, WaveFromAbove = 0x130,
                     EndOfRowBelow = 0x142, EndOfLowerHalf = 0x143;
  // Below the others, two bits for each lane of a quad name its source.
  if (Control < RowFromAbove)
    return (Lane & ~3) | int(Control >> 2 * (Lane & 3) & 3);
  int Row = Lane & -RowLanes, Distance = int(Control) % RowLanes;
  auto InRow = [&](int Source) {
    return (Source & -RowLanes) == Row ? Source : None;
  };
  switch (Distance ? Control - Distance : 0) {
  case RowFromAbove:
    return InRow(Lane + Distance);
  case RowFromBelow:
    return InRow(Lane - Distance);
  case RowRotation:
    return Row | ((Lane - Distance) & (RowLanes - 1));
  default:
    break;
  }
  switch (IsGfx9 ? Control : 0) {
  case WaveFromAbove:
    return Lane + 1 < WaveLanes ? Lane + 1 : None;
  case DppWaveFromBelow:
    return Lane - 1;
  case EndOfRowBelow:
    return Row - 1;
  case EndOfLowerHalf:
    return Lane < WaveLanes / 2 ? None : WaveLanes / 2 - 1;
  default:
    return std::nullopt;
  }
}

Value *createDpp(IRBuilderBase &Builder, Value *Data, unsigned Control) {
  Value *AllRowsOrBanks = Builder.getInt32(0xf);
  return Builder.CreateIntrinsic(Intrinsic::amdgcn_update_dpp, Data->getType(),
                                 {Constant::getNullValue(Data->getType()), Data,
                                  Builder.getInt32(Control), AllRowsOrBanks,
                                  AllRowsOrBanks, Builder.getTrue()});
}

} // namespace hone
