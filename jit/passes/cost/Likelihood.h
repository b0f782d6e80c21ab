// Estimates of how often code runs.

#ifndef HONE_JIT_PASSES_COST_LIKELIHOOD_H
#define HONE_JIT_PASSES_COST_LIKELIHOOD_H

#include "jit/passes/KernelView.h"
#include "jit/passes/analysis/Evaluator.h"

namespace llvm {
class Loop;
} // namespace llvm

namespace hone {

/// Whether \p V may be computed from something that is loaded.
bool mayDependOnData(llvm::Value &V);

/// Tries conditions on a fixed sample of threads. The kernel must not change
/// while this is in use.
class Likelihoods {
public:
  explicit Likelihoods(KernelView &K);

  /// The share of threads for which \p Condition is \p Outcome; none if it
  /// depends on data.
  std::optional<double> of(llvm::Value &Condition, bool Outcome);

private:
  std::vector<Evaluator> Samples;
};

/// The side of \p Block's branch that only a huge float leads to, or null.
llvm::BasicBlock *rareSuccessorOf(const llvm::BasicBlock &Block);

/// Whether \p Block lies within such a side.
bool isRare(const llvm::BasicBlock &Block, KernelView &K);

/// The trips of \p L, or a guess if they are not known.
double tripsOf(const llvm::Loop &L, KernelView &K);

/// The product of the trips of the loops around \p Block.
double tripsAround(const llvm::BasicBlock &Block, KernelView &K);

} // namespace hone

#endif
