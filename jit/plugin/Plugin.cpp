// The pass plugin: pins device code after inlining, then embeds it.

#include "jit/plugin/Plugin.h"
#include "jit/passes/Compatibility.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/pins/Opaque.h"
#include "jit/passes/pins/Pins.h"
#include "jit/plugin/LookAhead.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Transforms/Scalar/LowerConstantIntrinsics.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include <dlfcn.h>

using namespace llvm;

namespace hone {
namespace {

/// Starts the line of module assembly that holds a snapshot. Only assembly can
/// make a section of this name that is not loaded to the device.
std::string snapshotPrefix() {
  return (".pushsection " + Snapshot::Section + ",\"\",@progbits\n.ascii \"")
      .str();
}
constexpr StringLiteral SnapshotSuffix = "\"\n.popsection\n";

/// Removes the snapshots that the files of an -fgpu-rdc link bring along.
void dropSnapshots(Module &M) {
  std::string Kept;
  for (StringRef Rest = M.getModuleInlineAsm(); !Rest.empty();) {
    auto [Before, After] = Rest.split(snapshotPrefix());
    Kept += Before;
    Rest = After.split(SnapshotSuffix).second;
  }
  M.setModuleInlineAsm(Kept);
}

void embed(Module &M, StringRef Bytes) {
  std::string Assembly = snapshotPrefix();
  raw_string_ostream(Assembly).write_escaped(Bytes) << SnapshotSuffix;
  M.appendModuleInlineAsm(Assembly);
}

void writeWithoutDebugInfo(const Module &M, raw_ostream &OS) {
  if (M.debug_compile_units().empty())
    return WriteBitcodeToFile(M, OS);
  std::unique_ptr<Module> Copy = CloneModule(M);
  StripDebugInfo(*Copy);
  WriteBitcodeToFile(*Copy, OS);
}

bool isDeviceCode(const Module &M) {
  return Triple(M.getTargetTriple()).isAMDGCN() &&
         !M.getModuleFlag("openmp-device") && !LookAhead::isCopy(M);
}

FunctionAnalysisManager &functionAnalysesOf(Module &M,
                                            ModuleAnalysisManager &Analyses) {
  return Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
}

auto definitionsOf(Module &M) {
  return make_filter_range(M, std::not_fn(&Function::isDeclaration));
}

bool hasVectorReduction(const Function *F) {
  return F && any_of(instructions(*F), [](const Instruction &I) {
           return is_contained<Intrinsic::ID>(
               {Intrinsic::vector_reduce_fadd, Intrinsic::vector_reduce_fmul,
                Intrinsic::vector_reduce_fmin, Intrinsic::vector_reduce_fmax},
               intrinsicOf(I));
         });
}

class SnapshotPass : public PassInfoMixin<SnapshotPass> {
public:
  SnapshotPass(PassBuilder &Builder, OptimizationLevel Level) {
    if (Level == OptimizationLevel::O0)
      return;
    RestOfPipeline = Builder.buildModuleOptimizationPipeline(
        Level, ThinOrFullLTOPhase::None);
    // The code generator starts with this.
    cantFail(Builder.parsePassPipeline(RestOfPipeline, "function(sink)"));
    cantFail(Builder.parsePassPipeline(
        Vectorizers, "loop(loop-rotate),loop-vectorize,"
                     "instcombine<no-verify-fixpoint>,simplifycfg,"
                     "slp-vectorizer,instcombine<no-verify-fixpoint>"));
  }

  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    if (!isDeviceCode(M))
      return PreservedAnalyses::all();
    dropSnapshots(M);
    pinFloats(M, Analyses);
    Variables Constants = findHostConstants(M);
    pinGlobals(M);
    Snapshot Taken;
    for (Function &F : definitionsOf(M))
      if (F.getCallingConv() == CallingConv::AMDGPU_KERNEL) {
        Taken.Kernels.push_back(describeArguments(F, Constants));
        Taken.Kernels.back().Refusal = findRefusal(F);
        Taken.Kernels.back().MayPoll = mayPoll(F);
      }
    sort(Taken.Kernels, [](auto &A, auto &B) { return A.Name < B.Name; });

    for (Function &F : definitionsOf(M)) {
      dropPromises(F, KeepPromises::OfComparedIndices);
      proveCounters(F, functionAnalysesOf(M, Analyses));
      pinPoison(F);
      pinShifts(F);
      pinBitScans(F);
      pinByteConversions(F);
      defineShortDivisions(F);
      spellOutFlushes(F);
      avoidVectorizerFaults(F);
      hideApproximateOperands(F);
      hidePermutedLanes(F);
    }
    if (!Taken.Kernels.empty()) {
      SmallString<0> Bitcode;
      raw_svector_ostream OS(Bitcode);
      writeWithoutDebugInfo(M, OS);
      Taken.Bitcode = Bitcode;
      embed(M, Taken.serialize());
    }
    return PreservedAnalyses::none();
  }

private:
  /// Makes the choices that decide how floats are rounded.
  void pinFloats(Module &M, ModuleAnalysisManager &Analyses) {
    FunctionAnalysisManager &Functions = functionAnalysesOf(M, Analyses);
    for (Function &F : definitionsOf(M)) {
      F.removeFnAttr(FusesAnyProduct);
      if (fusesAnyProduct(Functions.getResult<TargetIRAnalysis>(F), F))
        F.addFnAttr(FusesAnyProduct);
      // __builtin_constant_p must not learn of the facts.
      Functions.invalidate(F, LowerConstantIntrinsicsPass().run(F, Functions));
      noteCombining(F, Functions);
    }
    vectorizeReductions(M, Analyses);
    for (Function &F : definitionsOf(M)) {
      simplifyLibraryMath(F);
      spellOutApproximations(F);
    }
    LookAhead Plain(M, RestOfPipeline, Analyses, mayContract);
    for (Function &F : definitionsOf(M))
      pinContraction(F, Plain);
    for (Function &F : M)
      dropFastMath(F);
  }

  /// Under -ffast-math the vectorizers split a sum into parts. They will not
  /// once its flags are gone, so they run now.
  void vectorizeReductions(Module &M, ModuleAnalysisManager &Analyses) {
    LookAhead Plain(M, RestOfPipeline, Analyses, mayReassociate);
    for (Function &F : make_early_inc_range(definitionsOf(M)))
      if (hasVectorReduction(Plain.futureOf(F)))
        Vectorizers.run(F, functionAnalysesOf(M, Analyses));
  }

  ModulePassManager RestOfPipeline;
  FunctionPassManager Vectorizers;
};

struct RevealPass : PassInfoMixin<RevealPass> {
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    if (!isDeviceCode(M))
      return PreservedAnalyses::all();
    revealOperands(M);
    for (Function &F : definitionsOf(M)) {
      pinDivisions(F, Expand::Risky);
      pinSelection(F, functionAnalysesOf(M, Analyses));
    }
    return PreservedAnalyses::none();
  }
};

void addSnapshotPass(PassBuilder &Builder, ModulePassManager &Passes,
                     OptimizationLevel Level) {
  // Its look-ahead builds the pipeline that is asking for it.
  static thread_local bool IsBuilding = false;
  if (IsBuilding)
    return;
  SaveAndRestore Building(IsBuilding, true);
  Passes.addPass(SnapshotPass(Builder, Level));
}

void registerPasses(PassBuilder &Builder) {
  // Newer LLVMs pass more to the callback.
  Builder.registerOptimizerEarlyEPCallback(
      [&Builder](ModulePassManager &Passes, OptimizationLevel Level, auto...) {
        addSnapshotPass(Builder, Passes, Level);
      });

  // The link pipeline has no extension point between its inliner and its
  // vectorizers, so calls between files are inlined here first.
  Builder.registerFullLinkTimeOptimizationEarlyEPCallback(
      [&Builder](ModulePassManager &Passes, OptimizationLevel Level) {
        if (Level != OptimizationLevel::O0)
          Passes.addPass(Builder.buildModuleSimplificationPipeline(
              Level, ThinOrFullLTOPhase::None));
        addSnapshotPass(Builder, Passes, Level);
      });

  auto Reveal = [](ModulePassManager &Passes, auto...) {
    Passes.addPass(RevealPass());
  };
  Builder.registerOptimizerLastEPCallback(Reveal);
  Builder.registerFullLinkTimeOptimizationLastEPCallback(Reveal);

  Builder.registerPipelineParsingCallback(
      [&Builder](StringRef Name, ModulePassManager &Passes, auto) {
        if (Name == "hone-snapshot")
          addSnapshotPass(Builder, Passes, OptimizationLevel::O3);
        return Name == "hone-snapshot";
      });
}

/// Another LLVM's classes have other layouts, so this may use none of them.
void requireOwnLlvm() {
  using GetVersion = void(unsigned *, unsigned *, unsigned *);
  unsigned Major = LLVM_VERSION_MAJOR;
  if (void *Found = dlsym(RTLD_DEFAULT, "LLVMGetVersion"))
    reinterpret_cast<GetVersion *>(Found)(&Major, nullptr, nullptr);
  if (Major == LLVM_VERSION_MAJOR)
    return;
  std::fprintf(
      stderr,
      "hone: this plugin is for LLVM %d, but the compiler has LLVM %u; "
      "build Hone with the same ROCm\n",
      LLVM_VERSION_MAJOR, Major);
  std::_Exit(1);
}

} // namespace
} // namespace hone

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  hone::requireOwnLlvm();
  return {LLVM_PLUGIN_API_VERSION, "hone", LLVM_VERSION_STRING,
          hone::registerPasses};
}
