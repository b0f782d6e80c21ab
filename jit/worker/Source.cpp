#include "jit/worker/Source.h"
#include "jit/compiler/Comgr.h"
#include "jit/compiler/Steps.h"
#include "jit/model/Support.h"
#include "jit/passes/Compatibility.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"
#include <hip/hip_version.h>

// HIP's declarations as one text, which ROCm ships for hipRTC.
extern "C" const char __hipRTC_header[];
extern "C" const unsigned __hipRTC_header_size;

using namespace llvm;

namespace hone {
namespace {

/// Takes the kernel's address, which instantiates a template and tells its
/// symbol.
constexpr StringLiteral KernelMarker = "hone_wanted_kernel";

/// comgr's log starts with its command lines, and names temporary files.
Error tidyDiagnostics(Error Cause) {
  std::string Log = toString(std::move(Cause));
  Regex Noise("^comgr: [A-Z_]+: |[^ ]*/comgr-[^ ]*/(input|include)/");
  SmallVector<std::string> Kept;
  for (StringRef Line : split(Log, '\n'))
    if (!Kept.empty() || Line.contains("error:") || Line.contains("warning:"))
      Kept.push_back(Noise.sub("", Line));
  return createStringError(Kept.empty() ? Log : join(Kept, "\n"));
}

Expected<std::string> runFrontEnd(StringRef Text, const SourceRequest &What) {
  std::string Source =
      formatv("#line 1 \"source\"\n{0}\n#line 1 \"kernel name\"\n"
              "extern \"C\" __device__ void *{1} = (void *)&{2};\n",
              Text, KernelMarker, What.Name);
  std::string Major = "-DHIP_VERSION_MAJOR=" + utostr(HIP_VERSION_MAJOR),
              Minor = "-DHIP_VERSION_MINOR=" + utostr(HIP_VERSION_MINOR);
  std::vector<const char *> Options = {"-O3",
                                       "-std=c++17",
                                       "-nogpuinc",
                                       "-D__HIPCC_RTC__",
                                       Major.c_str(),
                                       Minor.c_str(),
                                       "-fuse-cuid=none",
                                       "-fhip-kernel-arg-name",
                                       "-Wno-gnu-line-marker",
                                       "-Wno-extern-initializer",
                                       "-include",
                                       "hiprtc_runtime.h",
                                       "-Xclang",
                                       "-disable-llvm-passes"};
  for (const std::string &Option : What.Options)
    Options.push_back(Option.c_str());
  auto Bitcode = runComgr(
      AMD_COMGR_ACTION_COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC, What.Target,
      {{AMD_COMGR_DATA_KIND_SOURCE, "source.hip", Source},
       {AMD_COMGR_DATA_KIND_INCLUDE, "hiprtc_runtime.h",
        StringRef(__hipRTC_header, __hipRTC_header_size)},
       {AMD_COMGR_DATA_KIND_INCLUDE, "hip/hip_runtime.h", "\n"}},
      AMD_COMGR_DATA_KIND_BC, Options);
  if (!Bitcode)
    return tidyDiagnostics(Bitcode.takeError());
  return Bitcode;
}

Expected<std::string> takeKernelSymbol(Module &M, StringRef Name) {
  GlobalVariable *Marker = M.getGlobalVariable(KernelMarker);
  auto *Kernel =
      Marker && Marker->hasInitializer()
          ? dyn_cast<Function>(Marker->getInitializer()->stripPointerCasts())
          : nullptr;
  if (!Kernel || Kernel->getCallingConv() != CallingConv::AMDGPU_KERNEL)
    return failure("'{0}' is no __global__ function", Name);
  removeFromUsedLists(M, [&](Constant *Used) { return Used == Marker; });
  Marker->removeDeadConstantUsers();
  if (Marker->use_empty())
    Marker->eraseFromParent();
  Kernel->removeDeadConstantUsers();
  return Kernel->getName().str();
}

/// ROCm's comgr hides its LLVM, so its clang cannot load the plugin. The plugin
/// is linked in, and the optimizer runs here.
void optimizeWithPlugin(Module &M, TargetMachine &Machine) {
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Calls;
  ModuleAnalysisManager Modules;
  PipelineTuningOptions Tuning;
  Tuning.SLPVectorization = true;
  PassBuilder Builder(&Machine, Tuning);
  llvmGetPassPluginInfo().RegisterPassBuilderCallbacks(Builder);
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(Calls);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, Calls, Modules);
  Builder.buildPerModuleDefaultPipeline(OptimizationLevel::O3).run(M, Modules);
}

} // namespace

Expected<std::string> runBackEnd(const Module &M, StringRef Target) {
  std::string Bitcode, Object;
  raw_string_ostream OS(Bitcode);
  WriteBitcodeToFile(M, OS);
  HONE_TRY(runComgr(AMD_COMGR_ACTION_CODEGEN_BC_TO_RELOCATABLE, Target,
                    {{AMD_COMGR_DATA_KIND_BC, "source.bc", Bitcode}},
                    AMD_COMGR_DATA_KIND_RELOCATABLE,
                    {"-O3", "-nogpulib", "-Xclang", "-disable-llvm-passes"})
               .moveInto(Object));
  return linkCodeObject(Target, Object);
}

Expected<std::string> buildWithPlugin(Module &M, StringRef Target) {
  auto Machine = targetMachineFor(Target);
  if (!Machine)
    return Machine.takeError();
  optimizeWithPlugin(M, *Machine);
  auto Object = runBackEnd(M, Target);
  if (!Object)
    return tidyDiagnostics(Object.takeError());
  return Object;
}

Expected<CompileReply> compileSource(StringRef Text,
                                     const SourceRequest &What) {
  if (What.IsCodeObject)
    return rebuildWithPlugin(Text);
  std::string Bitcode;
  HONE_TRY(runFrontEnd(Text, What).moveInto(Bitcode));
  LLVMContext Context;
  std::unique_ptr<Module> M;
  HONE_TRY(parseBitcodeFile({Bitcode, "source"}, Context).moveInto(M));
  // The same text must give the same snapshot, or its variants are not found.
  M->setSourceFileName("source");
  CompileReply Reply;
  HONE_TRY(takeKernelSymbol(*M, What.Name).moveInto(Reply.Symbol));
  HONE_TRY(
      buildWithPlugin(*M, What.Target).moveInto(Reply.Result.emplace().Object));
  return Reply;
}

} // namespace hone
