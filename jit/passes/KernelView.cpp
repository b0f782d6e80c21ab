#include "jit/passes/KernelView.h"
#include "jit/passes/analysis/Ranges.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace hone {

KernelView::KernelView(Function &Kernel, FunctionAnalysisManager &Analyses)
    : Facts(Analyses.getResult<FactsAnalysis>(Kernel).Given), Kernel(Kernel),
      Analyses(Analyses), Launch(&get<GeometryAnalysis>().Launch) {}

void KernelView::invalidate() {
  Analyses.invalidate(Kernel, PreservedAnalyses::none());
  Launch = &get<GeometryAnalysis>().Launch;
}

ConstantRange KernelView::rangeOf(Value &V) {
  return get<RangeAnalysis>().of(V);
}

ConstantRange KernelView::rangeAt(Value &V, Instruction &Place) {
  return rangeOf(V).intersectWith(get<LazyValueAnalysis>().getConstantRange(
                                      &V, &Place, /*UndefAllowed=*/false),
                                  ConstantRange::Signed);
}

bool KernelView::isForced(StringRef Pass) const {
  return is_contained(Spec.Choices.ForcedPasses, Pass);
}

bool KernelView::has(StringRef Feature) const {
  return Machine.getSubtargetImpl(Kernel)->checkFeatures(Feature);
}

PreservedAnalyses changedAnything(bool Changed) {
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

PreservedAnalyses keptBranches(bool Changed) {
  PreservedAnalyses Kept = changedAnything(Changed);
  Kept.preserveSet<CFGAnalyses>();
  return Kept;
}

} // namespace hone
