// Estimates of what an instruction costs on the device.

#ifndef HONE_JIT_PASSES_ANALYSIS_COST_H
#define HONE_JIT_PASSES_ANALYSIS_COST_H

#include "llvm/IR/Instruction.h"

namespace hone {

/// Narrowing the mask of active lanes, jumping, and widening it again.
constexpr double BranchCost = 3;

/// About how many machine instructions \p I becomes.
double instructionsFor(const llvm::Instruction &I);

/// Whether \p Operand is a floating-point constant that must be put in a
/// register before a three-operand instruction can use it.
bool costsMoves(const llvm::Value &Operand);

} // namespace hone

#endif
