// Works out what a kernel computes, given its ids and counters.

#ifndef HONE_JIT_PASSES_ANALYSIS_EVALUATOR_H
#define HONE_JIT_PASSES_ANALYSIS_EVALUATOR_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Instruction.h"
#include <functional>

namespace hone {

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

} // namespace hone

#endif
