// Estimates of what code costs, and how often it runs.

#ifndef HONE_JIT_PASSES_LIKELIHOOD_H
#define HONE_JIT_PASSES_LIKELIHOOD_H

#include "jit/passes/Job.h"

namespace hone {

/// Whether \p V may be computed from something that is loaded.
bool mayDependOnData(llvm::Value &V);

/// Computes a kernel's integers for one thread.
class Evaluator {
public:
  /// Gives the values that the thread starts from, and null for others.
  using Inputs = std::function<llvm::Constant *(llvm::Instruction &)>;
  explicit Evaluator(Inputs Source) : Source(std::move(Source)) {}

  /// Null if \p V depends on more than the inputs.
  llvm::Constant *valueOf(llvm::Value &V, unsigned Depth = 0);

private:
  Inputs Source;
  llvm::DenseMap<llvm::Instruction *, llvm::Constant *> Known;
};

/// Tries conditions on a fixed sample of threads. The kernel must not change
/// while this is in use.
class Likelihoods {
public:
  explicit Likelihoods(Job &J);

  /// The share of threads for which \p Condition is \p Outcome; none if it
  /// depends on data.
  std::optional<double> of(llvm::Value &Condition, bool Outcome);

private:
  std::vector<Evaluator> Samples;
};

/// The side of \p Block's branch that only a huge float leads to, or null.
llvm::BasicBlock *rareSuccessorOf(const llvm::BasicBlock &Block);

/// Whether \p Block lies within such a side.
bool isRare(const llvm::BasicBlock &Block, Job &J);

/// Narrowing the mask of active lanes, jumping, and widening it again.
constexpr double BranchCost = 3;

/// About how many machine instructions \p I becomes.
double instructionsFor(const llvm::Instruction &I);

/// The product of the trips of the loops around \p Block.
double tripsAround(const llvm::BasicBlock &Block, Job &J);

} // namespace hone

#endif
