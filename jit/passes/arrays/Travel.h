// Bounds a counter that only some trips of its loop advance, such as the length
// of a list that is appended to. ScalarEvolution needs a fixed step.

#ifndef HONE_JIT_PASSES_ARRAYS_TRAVEL_H
#define HONE_JIT_PASSES_ARRAYS_TRAVEL_H

#include "jit/passes/KernelView.h"
#include "llvm/IR/Instructions.h"

namespace hone {

bool isBackEdge(const llvm::BasicBlock *From, const llvm::BasicBlock *To,
                KernelView &K);

/// How far a phi at the head of a loop can get from its first value, if it
/// moves a bounded distance on each of a bounded number of trips.
std::optional<llvm::ConstantRange> travelOf(llvm::PHINode &Counter,
                                            KernelView &K);

} // namespace hone

#endif
