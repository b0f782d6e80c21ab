// hone-opt: runs Hone's passes on a kernel in an IR file, for lit.
//
//   hone-opt FILE --kernel=NAME --fact=arg1=4 --run=apply-facts --run=dce
//
// A step is a name in jit/passes/Passes.def, a function pass of LLVM, or
// `optimize` for the whole pipeline.

#include "jit/compiler/Steps.h"
#include "jit/model/FactText.h"
#include "jit/passes/Compatibility.h"
#include "jit/passes/pins/Pins.h"
#include "jit/plugin/Plugin.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace hone;

static cl::opt<std::string> Input(cl::Positional, cl::Required);
static cl::opt<std::string> KernelName("kernel", cl::Required);
static cl::opt<std::string> Gpu("gpu", cl::init("gfx942"));
static cl::opt<std::string> Choices("tuning", cl::init("{}"));
static cl::opt<unsigned> ComputeUnits("compute-units", cl::init(1));
static cl::list<std::string> FactTexts("fact");
static cl::list<std::string> Steps("run");
static cl::opt<std::string> Output("object",
                                   cl::desc("Compile in checked mode to here"));

int main(int Argc, char **Argv) {
  cl::ParseCommandLineOptions(Argc, Argv);
  ExitOnError Check("hone-opt: ");
  TargetMachine &Machine = Check(targetMachineFor(Gpu));
  std::string Layout = Machine.createDataLayout().getStringRepresentation();

  LLVMContext Context;
  SMDiagnostic Problem;
  std::unique_ptr<Module> M = parseIRFile(
      Input, Problem, Context,
      ParserCallbacks([&](StringRef, StringRef) { return Layout; }));
  if (!M || !M->getFunction(KernelName)) {
    Problem.print("hone-opt", errs());
    return 1;
  }
  M->setTargetTriple(TripleArgument(Machine.getTargetTriple().str()));
  Function &Kernel = *M->getFunction(KernelName);
  for (Function &Other : make_early_inc_range(*M))
    if (&Other != &Kernel && Other.getCallingConv() == Kernel.getCallingConv())
      Other.eraseFromParent();
  hideApproximateOperands(Kernel);

  KernelInfo Info = describeArguments(Kernel, findHostConstants(*M));
  Info.MayPoll = mayPoll(Kernel);
  Specialization Spec = Check(parseFacts(FactTexts, Info));
  Spec.Choices = Check(fromJsonText<Tuning>(Choices));
  Spec.ComputeUnits = ComputeUnits;
  bool IsRadeon = StringRef(Gpu).starts_with("gfx1");
  Facts Given{Info, Spec, Machine, GpuLimits::of(Gpu, IsRadeon ? 32 : 64)};
  PassRunner Passes(Kernel, Given);
  outs() << "; refusal: '" << findRefusal(Kernel) << "'\n";
  for (const std::string &Step : Steps) {
    if (Step == "optimize")
      Check(optimize(Passes));
    else if (Step == "amdgpu-attributor")
      Passes.runOnModule(Step);
    else
      Passes.run({Step});
    if (!Passes.Report.Refusal.empty())
      Check(createStringError(Passes.Report.Refusal));
    if (verifyModule(*M, &errs()))
      return 1;
  }

  Variant Result;
  Result.Merged = Passes.view().launch().Merged;
  Result.Arrays = Passes.Report.Arrays;
  Result.Globals = Passes.Report.Globals;
  Result.Bound = Passes.Report.Bound;
  Result.Remarks = Passes.Report.Remarks;
  outs() << "; fields: " << toJsonText(Info.Fields)
         << "\n; result: " << toJsonText(Result) << "\n"
         << *M;
  if (!Output.empty())
    Check(writeToOutput(Output, [&](raw_ostream &OS) {
      OS << Check(generateCode(Passes.view(), /*Checked=*/true));
      return Error::success();
    }));
  cl::PrintOptionValues();
}
