#include "jit/passes/waves/Shuffle.h"
#include "jit/passes/pins/Opaque.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace hone {

static constexpr StringLiteral ShufflePrefix = "hone.shuffle.";

bool LaneMap::connect(unsigned Lane, unsigned Source) {
  return is_contained({Unused, uint8_t(Source)},
                      std::exchange(Sources[Lane], Source));
}

bool LaneMap::agreesWith(function_ref<int(int)> SourceOf) const {
  return all_of(enumerate(Sources), [&](auto Lane) {
    return Lane.value() == Unused || Lane.value() == SourceOf(Lane.index());
  });
}

std::optional<int> LaneMap::shift() const {
  int Distance = 0;
  for (auto [Lane, Source] : enumerate(Sources))
    if (Source != Unused)
      Distance = Source - int(Lane);
  if (!agreesWith([&](int Lane) { return Lane + Distance; }))
    return std::nullopt;
  return Distance;
}

std::optional<LaneMap::Bitwise> LaneMap::bitwise() const {
  // Of each bit, these tell whether it is ever kept, and ever flipped.
  unsigned Kept = 0, Flipped = 0, Ones = 0;
  for (auto [Lane, Source] : enumerate(Sources))
    if (Source != Unused) {
      Kept |= ~(Source ^ Lane);
      Flipped |= Source ^ Lane;
      Ones |= Source;
    }
  unsigned Keep = ~(Kept & Flipped) & (Sources.size() - 1);
  unsigned Flip = (Flipped & Keep) | (Ones & ~Keep);
  if (!agreesWith([&](int Lane) { return (Lane & Keep) ^ Flip; }))
    return std::nullopt;
  return Bitwise{Keep, Flip};
}

Value *createShuffle(Value *Data, const LaneMap &Map, Instruction *Place) {
  auto *Call = cast<CallInst>(createMarkerCall(
      ShufflePrefix,
      {Data, ConstantDataVector::get(Data->getContext(), Map.Sources)}, Place));
  Call->getCalledFunction()->removeFnAttr(Attribute::Speculatable);
  Call->getCalledFunction()->setConvergent();
  return Call;
}

void rewriteShuffle(Instruction &Shuffle, Value *Data, const LaneMap &Map) {
  Shuffle.setOperand(0, Data);
  Shuffle.setOperand(1,
                     ConstantDataVector::get(Data->getContext(), Map.Sources));
}

bool isShuffle(const Value &V) { return isMarkerCall(V, ShufflePrefix); }

LaneMap laneMapOf(const Instruction &Shuffle) {
  auto *Table = cast<Constant>(Shuffle.getOperand(1));
  LaneMap Map(cast<FixedVectorType>(Table->getType())->getNumElements());
  for (auto [Lane, Source] : enumerate(Map.Sources))
    Source =
        cast<ConstantInt>(Table->getAggregateElement(Lane))->getZExtValue();
  return Map;
}

} // namespace hone
