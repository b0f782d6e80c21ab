// Bounds for an index such as `count` in `if (keep) a[count++] = x`. It is no
// induction variable, so LLVM has none; but it grows by a bounded amount on
// each of a bounded number of trips.

#ifndef HONE_JIT_PASSES_ARRAYS_COUNTERS_H
#define HONE_JIT_PASSES_ARRAYS_COUNTERS_H

#include "jit/passes/Job.h"
#include "llvm/IR/Instructions.h"

namespace llvm {
class Loop;
} // namespace llvm

namespace hone {

/// The kernel must not change while this is in use.
class CounterRanges {
public:
  explicit CounterRanges(Job &J) : J(J) {}

  /// The values that the integer \p V can have.
  llvm::ConstantRange rangeOf(llvm::Value &V) { return distance(V, nullptr); }

private:
  /// The values of \p V minus that of \p Origin on the same trip, if given.
  llvm::ConstantRange distance(llvm::Value &V, llvm::PHINode *Origin);
  llvm::ConstantRange follow(llvm::Instruction &I, llvm::PHINode *Origin);
  llvm::ConstantRange followCounter(llvm::PHINode &Counter, llvm::Loop &L,
                                    llvm::PHINode *Origin);

  Job &J;
  llvm::DenseMap<std::pair<llvm::Value *, llvm::Value *>, llvm::ConstantRange>
      Known;
  unsigned Depth = 0;
};

} // namespace hone

#endif
