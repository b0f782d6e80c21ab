// Data-parallel primitives: a vector instruction may take its first operand
// from another lane, in one of the patterns that its dpp_ctrl field names.

#ifndef HONE_JIT_PASSES_WAVES_DPP_H
#define HONE_JIT_PASSES_WAVES_DPP_H

#include "llvm/IR/IRBuilder.h"

namespace hone {

/// Each lane reads the one below. Only GFX9 has this.
constexpr unsigned DppWaveFromBelow = 0x138;
/// All known patterns have a smaller number.
constexpr unsigned DppControls = 0x144;

/// The lane that \p Lane reads; negative if it has none. None if \p Control is
/// not known on the chip.
std::optional<int> dppSource(unsigned Control, int Lane, bool IsGfx9);

/// A lane with no source, or with one that is switched off, gets 0.
llvm::Value *createDpp(llvm::IRBuilderBase &Builder, llvm::Value *Data,
                       unsigned Control);

} // namespace hone

#endif
