// A shuffle whose source lanes are known. It stands in the kernel as a marker
// call with a table of those lanes, from liftShuffles until lowerShuffles picks
// an instruction for it. Thread merging rewrites the table in between.

#ifndef HONE_JIT_PASSES_WAVES_SHUFFLE_H
#define HONE_JIT_PASSES_WAVES_SHUFFLE_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/Instruction.h"

namespace hone {

/// For each lane of a wave, the lane that it reads.
struct LaneMap {
  /// Stands for the source of a lane whose result nothing uses.
  static constexpr uint8_t Unused = 0xff;

  /// source = (lane & Keep) ^ Flip
  struct Bitwise {
    unsigned Keep, Flip;
  };

  explicit LaneMap(unsigned Lanes) : Sources(Lanes, Unused) {}

  /// False if \p Lane already reads another.
  bool connect(unsigned Lane, unsigned Source);

  /// Whether \p SourceOf is right for all lanes that are used.
  bool agreesWith(llvm::function_ref<int(int)> SourceOf) const;
  /// The distance from each lane to its source, if that is always the same.
  std::optional<int> shift() const;
  std::optional<Bitwise> bitwise() const;
  /// Only such maps may be given to a marker.
  bool isRegular() const { return shift() || bitwise(); }

  llvm::SmallVector<uint8_t, 64> Sources;
};

/// A lane whose source is switched off gets 0.
llvm::Value *createShuffle(llvm::Value *Data, const LaneMap &Map,
                           llvm::Instruction *Place);
void rewriteShuffle(llvm::Instruction &Shuffle, llvm::Value *Data,
                    const LaneMap &Map);
bool isShuffle(const llvm::Value &V);
LaneMap laneMapOf(const llvm::Instruction &Shuffle);

} // namespace hone

#endif
