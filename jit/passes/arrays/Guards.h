// The comparisons that a value has passed on its way to a use.

#ifndef HONE_JIT_PASSES_ARRAYS_GUARDS_H
#define HONE_JIT_PASSES_ARRAYS_GUARDS_H

#include "jit/passes/Job.h"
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
struct Guard {
  llvm::APInt Shift;
  llvm::CmpInst::Predicate Predicate;
  llvm::Value *Bound;
};

llvm::SmallVector<Guard, 1> guardsOf(llvm::Value &V, const UseSite &Site,
                                     Job &J);

bool isBackEdge(const llvm::BasicBlock *From, const llvm::BasicBlock *To,
                Job &J);

/// How far a phi at the head of a loop can get from its first value, if it
/// moves a bounded distance on each of a bounded number of trips.
std::optional<llvm::ConstantRange> travelOf(llvm::PHINode &Counter, Job &J);

} // namespace hone

#endif
