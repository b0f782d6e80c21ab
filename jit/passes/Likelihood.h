// Estimates of what code costs, and how often it runs.

#ifndef HONE_JIT_PASSES_LIKELIHOOD_H
#define HONE_JIT_PASSES_LIKELIHOOD_H

#include "jit/passes/Job.h"

namespace hone {

/// Whether \p V may be computed from something that is loaded.
bool mayDependOnData(llvm::Value &V);

/// The share of threads for which \p Condition is \p Outcome; none if it
/// depends on data.
std::optional<double> likelihoodOf(llvm::Value &Condition, bool Outcome,
                                   Job &J);

/// Narrowing the mask of active lanes, jumping, and widening it again.
constexpr double BranchCost = 3;

/// About how many machine instructions \p I becomes.
double instructionsFor(const llvm::Instruction &I);

/// The product of the trips of the loops around \p Block.
double tripsAround(const llvm::BasicBlock &Block, Job &J);

} // namespace hone

#endif
