// Ranges of integers that follow from their operands' ranges alone. Unlike
// LLVM's, they rely on no condition and no `nsw`, so they still hold when code
// is moved out from under its branch.

#ifndef HONE_JIT_PASSES_ANALYSIS_RANGES_H
#define HONE_JIT_PASSES_ANALYSIS_RANGES_H

#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/PassManager.h"
#include "llvm/IR/ValueMap.h"

namespace llvm {
class Loop;
} // namespace llvm

namespace hone {

struct RangeAnalysis : llvm::AnalysisInfoMixin<RangeAnalysis> {
  class Result {
  public:
    explicit Result(llvm::FunctionAnalysisManager &Analyses)
        : Analyses(Analyses) {}
    llvm::ConstantRange of(llvm::Value &V);
    /// For a result of one's own, before the first question.
    void assume(const llvm::Value &V, const llvm::ConstantRange &Range) {
      Known->insert({&V, Range});
    }
    /// Whether no thread starts a second trip of \p L, as in a grid-stride loop
    /// whose grid covers all of the work.
    bool runsOnce(const llvm::Loop &L);

  private:
    llvm::ConstantRange compute(llvm::Instruction &I);
    llvm::ConstantRange ofPhi(llvm::Instruction &Phi);

    using RangeMap = llvm::ValueMap<const llvm::Value *, llvm::ConstantRange>;
    llvm::FunctionAnalysisManager &Analyses;
    std::unique_ptr<RangeMap> Known = std::make_unique<RangeMap>();
    llvm::DenseMap<const llvm::Loop *, bool> RunsOnce;
  };

  Result run(llvm::Function &, llvm::FunctionAnalysisManager &Analyses) {
    return Result(Analyses);
  }

  static llvm::AnalysisKey Key;
};

} // namespace hone

#endif
