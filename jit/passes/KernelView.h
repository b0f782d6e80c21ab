// What every pass is handed: the kernel, and a short way to its analyses.

#ifndef HONE_JIT_PASSES_KERNELVIEW_H
#define HONE_JIT_PASSES_KERNELVIEW_H

#include "jit/passes/analysis/Facts.h"
#include "llvm/IR/ConstantRange.h"

namespace hone {

/// Owns nothing, and lasts for one pass.
class KernelView : public Facts {
public:
  KernelView(llvm::Function &Kernel, llvm::FunctionAnalysisManager &Analyses);

  llvm::Function &Kernel;

  const LaunchShape &launch() const { return *Launch; }
  PassReport &report() { return get<FactsAnalysis>().Report; }

  template <typename Analysis> typename Analysis::Result &get() {
    return Analyses.getResult<Analysis>(Kernel);
  }
  llvm::FunctionAnalysisManager &analyses() { return Analyses; }
  /// For a pass that asks an analysis after it has changed the kernel.
  void invalidate();

  /// The values that the integer \p V can have, wherever it is computed.
  llvm::ConstantRange rangeOf(llvm::Value &V);
  /// As rangeOf, but also uses the conditions that lead to \p Place.
  llvm::ConstantRange rangeAt(llvm::Value &V, llvm::Instruction &Place);

  /// Whether the tuning wants \p Pass to apply even if it seems not to pay.
  bool isForced(llvm::StringRef Pass) const;

  /// Whether the chip has \p Feature, as LLVM names it: "+packed-fp32-ops".
  bool has(llvm::StringRef Feature) const;

private:
  llvm::FunctionAnalysisManager &Analyses;
  const LaunchShape *Launch;
};

/// What a pass preserves that may have \p Changed blocks and branches.
llvm::PreservedAnalyses changedAnything(bool Changed);
/// What a pass preserves that has at most \p Changed instructions.
llvm::PreservedAnalyses keptBranches(bool Changed);

} // namespace hone

#endif
