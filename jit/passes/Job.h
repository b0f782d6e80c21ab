// One kernel on its way to becoming a variant: what every pass works on.

#ifndef HONE_JIT_PASSES_JOB_H
#define HONE_JIT_PASSES_JOB_H

#include "jit/model/Occupancy.h"
#include "jit/model/Variant.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/PassManager.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace hone {

/// What a second attempt leaves out.
struct Caution {
  /// Pairs of floats take more registers.
  bool AvoidsPairs = false;
  /// Branches and addresses are left to LLVM, as they were in the original.
  bool IsConventional = false;
};

class Job {
public:
  Job(llvm::Function &Kernel, llvm::TargetMachine &Machine,
      const KernelInfo &Info, Specialization Spec, GpuLimits Limits);
  ~Job();

  llvm::Function &Kernel;
  llvm::TargetMachine &Machine;
  const KernelInfo &Info;
  /// Its geometry is that of the variant's own launch.
  Specialization Spec;
  const GpuLimits Limits;
  /// Passes add what the launcher and the report need to know.
  Variant Result;
  Caution Cautious;
  // What the review needs to know of the passes' work.

  /// Whether a trip of some loop is no longer one of the original's.
  bool HasNewLoops = false;
  /// The loops whose trips are not known at the end.
  size_t UncountedLoops = 0;
  /// Whether some code is there twice, in a short and a general form.
  bool HasShortcuts = false;
  bool HasPairs = false;

  /// Runs LLVM's function passes, written as for `opt -passes`, on the kernel.
  void runLlvm(llvm::StringRef Pipeline);
  void runLlvmOnModule(llvm::StringRef Pipeline);

  template <typename Analysis> typename Analysis::Result &get() {
    return Analyses.getResult<Analysis>(Kernel);
  }
  llvm::FunctionAnalysisManager &analyses() { return Analyses; }
  /// Call this after changing the kernel, and before the next get or runLlvm.
  void forgetAnalyses();

  /// The values that the integer \p V can have, wherever it is computed.
  llvm::ConstantRange rangeOf(llvm::Value &V);
  /// As rangeOf, but also uses the conditions that lead to \p Place.
  llvm::ConstantRange rangeAt(llvm::Value &V, llvm::Instruction &Place);

  /// Whether the chip has \p Feature, as LLVM names it: "+packed-fp32-ops".
  bool has(llvm::StringRef Feature) const;

private:
  struct Managers;
  std::unique_ptr<Managers> Llvm;
  llvm::FunctionAnalysisManager &Analyses;
};

} // namespace hone

#endif
