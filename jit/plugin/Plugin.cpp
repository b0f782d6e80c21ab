// The pass plugin: pins device code after inlining, then embeds it.

#include "jit/plugin/Plugin.h"
#include "jit/passes/Compatibility.h"
#include "jit/passes/Opaque.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/Passes/PassBuilder.h"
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
         !M.getModuleFlag("openmp-device");
}

struct SnapshotPass : PassInfoMixin<SnapshotPass> {
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    if (!isDeviceCode(M))
      return PreservedAnalyses::all();

    FunctionAnalysisManager &Functions =
        Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
    dropSnapshots(M);
    Variables Constants = findHostConstants(M);
    pinGlobals(M);
    Snapshot Taken;
    for (Function &F : M) {
      if (!allowsAnyRounding(F))
        pinContraction(F);
      pinShifts(F);
      if (F.isDeclaration() || F.getCallingConv() != CallingConv::AMDGPU_KERNEL)
        continue;
      Taken.Kernels.push_back(describeArguments(F, Constants));
      Taken.Kernels.back().Refusal =
          findRefusal(F, Functions.getResult<TargetIRAnalysis>(F));
    }
    sort(Taken.Kernels, [](auto &A, auto &B) { return A.Name < B.Name; });

    for (Function &F : M)
      if (!allowsAnyRounding(F))
        hideApproximateOperands(F);
    if (!Taken.Kernels.empty()) {
      SmallString<0> Bitcode;
      raw_svector_ostream OS(Bitcode);
      writeWithoutDebugInfo(M, OS);
      Taken.Bitcode = Bitcode;
      embed(M, Taken.serialize());
    }
    return PreservedAnalyses::none();
  }
};

struct RevealPass : PassInfoMixin<RevealPass> {
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    if (!isDeviceCode(M))
      return PreservedAnalyses::all();
    revealOperands(M);
    pinSelection(M);
    return PreservedAnalyses::none();
  }
};

void registerPasses(PassBuilder &Builder) {
  // Newer LLVMs pass more to the callback.
  Builder.registerOptimizerEarlyEPCallback(
      [](ModulePassManager &Passes, auto...) {
        Passes.addPass(SnapshotPass());
      });

  // The link pipeline has no extension point between its inliner and its
  // vectorizers, so calls between files are inlined here first.
  Builder.registerFullLinkTimeOptimizationEarlyEPCallback(
      [&Builder](ModulePassManager &Passes, OptimizationLevel Level) {
        if (Level != OptimizationLevel::O0)
          Passes.addPass(Builder.buildModuleSimplificationPipeline(
              Level, ThinOrFullLTOPhase::None));
        Passes.addPass(SnapshotPass());
      });

  auto Reveal = [](ModulePassManager &Passes, auto...) {
    Passes.addPass(RevealPass());
  };
  Builder.registerOptimizerLastEPCallback(Reveal);
  Builder.registerFullLinkTimeOptimizationLastEPCallback(Reveal);

  Builder.registerPipelineParsingCallback(
      [](StringRef Name, ModulePassManager &Passes, auto) {
        if (Name == "hone-snapshot")
          Passes.addPass(SnapshotPass());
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
