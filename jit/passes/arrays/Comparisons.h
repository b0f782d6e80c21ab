// The comparisons that a value has passed on its way to a use.

#ifndef HONE_JIT_PASSES_ARRAYS_COMPARISONS_H
#define HONE_JIT_PASSES_ARRAYS_COMPARISONS_H

#include "jit/passes/KernelView.h"
#include "llvm/IR/Instructions.h"

namespace hone {

/// Where a value is used.
struct UseSite {
  llvm::BasicBlock *Block;
  /// For a phi: its own block, to which the edge from Block leads.
  llvm::BasicBlock *Next = nullptr;
  /// For one side of a choice: its condition, which is Outcome.
  llvm::Value *Condition = nullptr;
  bool Outcome = false;
};

/// States that `(value + Shift) Predicate Bound`.
struct PassedComparison {
  llvm::APInt Shift;
  llvm::CmpInst::Predicate Predicate;
  llvm::Value *Bound;
};

/// Some of the comparisons that are sure to hold of \p V at \p Site.
llvm::SmallVector<PassedComparison, 1>
comparisonsPassedBy(llvm::Value &V, const UseSite &Site, KernelView &K);

} // namespace hone

#endif
