// hone-opt: runs Hone's passes on a kernel in an IR file, for lit.
//
//   hone-opt FILE --kernel=NAME --fact=arg1=4 --run=facts --run=instcombine
//
// A name that is none of Hone's is one of LLVM's function passes.

#include "jit/compiler/Steps.h"
#include "jit/model/FactText.h"
#include "jit/passes/Compatibility.h"
#include "jit/passes/Passes.h"
#include "jit/passes/pins/Pins.h"
#include "jit/passes/waves/LockStep.h"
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
static cl::list<std::string> Facts("fact");
static cl::list<std::string> Steps("run");
static cl::opt<std::string> Output("object",
                                   cl::desc("Compile in checked mode to here"));

static const StringMap<std::function<void(Job &)>> OwnPasses = {
    {"addresses", formAddresses},
    {"divide", expandDivisions},
    {"facts", applyFacts},
    {"facts-and-lock-step",
     [](Job &J) {
       AddressGroups Groups;
       groupAddresses(J, Groups);
       applyFacts(J);
       ExitOnError("hone-opt: ")(keepLockStep(J, Groups));
     }},
    {"copies", spellOutCopies},
    {"pool-constants", poolConstants},
    {"masks", lowerMasks},
    {"merge-blocks", mergeBlocks},
    {"merge-threads", mergeThreads},
    {"pack-blocks", packBlocks},
    {"pairs", packPairs},

    {"narrow", narrowIntegers},
    {"optimize", [](Job &J) { ExitOnError("hone-opt: ")(optimize(J)); }},
    {"overlap", markOverlap},
    {"flatten", flattenBranches},
    {"pointer-counters", countPointerSteps},
    {"scale-counters", scaleCounters},
    {"trip-counts", exposeTripCounts},
    {"unroll", unrollFully},
    {"unroll-partly", unrollPartly},
    {"divide-floats", expandFloatDivisions},
    {"entry", describeEntry},
    {"float-bounds", foldFloatTests},
    {"promises", [](Job &J) { dropPromises(J.Kernel); }},
    {"lift-shuffles", liftShuffles},
    {"lower-shuffles", lowerShuffles},
    {"pin-selection", [](Job &J) { pinSelection(J.Kernel, J.analyses()); }},
    {"list-arrays", listArrays},
    {"arrays", promoteArrays},
};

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
  Specialization Spec = Check(parseFacts(Facts, Info));
  Spec.Choices = Check(fromJsonText<Tuning>(Choices));
  Spec.ComputeUnits = ComputeUnits;
  bool IsRadeon = StringRef(Gpu).starts_with("gfx1");
  Job J(Kernel, Machine, Info, Spec, GpuLimits::of(Gpu, IsRadeon ? 32 : 64));
  outs() << "; refusal: '" << findRefusal(Kernel) << "'\n";
  for (const std::string &Step : Steps) {
    if (OwnPasses.contains(Step))
      OwnPasses.at(Step)(J);
    else
      J.runLlvm(Step);
    if (verifyModule(*M, &errs()))
      return 1;
  }

  outs() << "; fields: " << toJsonText(Info.Fields)
         << "\n; result: " << toJsonText(J.Result) << "\n"
         << *M;
  if (!Output.empty())
    Check(writeToOutput(Output, [&](raw_ostream &OS) {
      OS << Check(generateCode(J, /*Checked=*/true));
      return Error::success();
    }));
  cl::PrintOptionValues();
}
