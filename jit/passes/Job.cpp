#include "jit/passes/Job.h"
#include "jit/passes/Ranges.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Scalar/IndVarSimplify.h"

using namespace llvm;

namespace hone {

struct Job::Managers {
  explicit Managers(TargetMachine &Machine) : Builder(&Machine) {
    Functions.registerPass([] { return RangeAnalysis(); });
    Builder.registerModuleAnalyses(Modules);
    Builder.registerCGSCCAnalyses(CallGraphs);
    Builder.registerFunctionAnalyses(Functions);
    Builder.registerLoopAnalyses(Loops);
    Builder.crossRegisterProxies(Loops, Functions, CallGraphs, Modules);
    // A 64-bit counter costs a GPU twice what a 32-bit one does.
    Builder.registerPipelineParsingCallback(
        [](StringRef Name, LoopPassManager &Passes, auto) {
          if (Name == "indvars-narrow")
            Passes.addPass(IndVarSimplifyPass(/*WidenIndVars=*/false));
          return Name == "indvars-narrow";
        });
  }

  PassBuilder Builder;
  // Each refers to those before it, which must outlive it.
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager CallGraphs;
  ModuleAnalysisManager Modules;
};

Job::Job(Function &Kernel, TargetMachine &Machine, const KernelInfo &Info,
         Specialization Spec, GpuLimits Limits)
    : Kernel(Kernel), Machine(Machine), Info(Info), Spec(std::move(Spec)),
      Limits(Limits), Llvm(std::make_unique<Managers>(Machine)),
      Analyses(Llvm->Functions) {}

Job::~Job() = default;

void Job::runLlvm(StringRef Pipeline) {
  FunctionPassManager Passes;
  if (Error Problem = Llvm->Builder.parsePassPipeline(Passes, Pipeline))
    report_fatal_error(std::move(Problem));
  Passes.run(Kernel, Analyses);
}

void Job::runLlvmOnModule(StringRef Pipeline) {
  ModulePassManager Passes;
  if (Error Problem = Llvm->Builder.parsePassPipeline(Passes, Pipeline))
    report_fatal_error(std::move(Problem));
  Passes.run(*Kernel.getParent(), Llvm->Modules);
  Llvm->Modules.clear();
}

void Job::forgetAnalyses() {
  Analyses.invalidate(Kernel, PreservedAnalyses::none());
}

ConstantRange Job::rangeOf(Value &V) { return get<RangeAnalysis>().of(V); }

ConstantRange Job::rangeAt(Value &V, Instruction &Place) {
  return rangeOf(V).intersectWith(get<LazyValueAnalysis>().getConstantRange(
                                      &V, &Place, /*UndefAllowed=*/false),
                                  ConstantRange::Signed);
}

bool Job::has(StringRef Feature) const {
  return Machine.getSubtargetImpl(Kernel)->checkFeatures(Feature);
}

} // namespace hone
