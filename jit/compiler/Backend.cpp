// Sets up and runs LLVM's AMDGPU code generator.

#include "jit/compiler/Steps.h"
#include "jit/model/Support.h"
#include "jit/passes/Compatibility.h"
#include "jit/passes/pins/Pins.h"
#include "jit/passes/waves/Atomics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace hone {
namespace {

constexpr const char *AmdTriple = "amdgcn-amd-amdhsa";

/// Keeps the first error. LLVM's default handler would end the process.
struct FirstError : DiagnosticHandler {
  explicit FirstError(std::string &Message) : Message(Message) {}

  bool handleDiagnostics(const DiagnosticInfo &Diagnostic) override {
    if (Diagnostic.getSeverity() == DS_Error && Message.empty()) {
      raw_string_ostream OS(Message);
      DiagnosticPrinterRawOStream Printer(OS);
      Diagnostic.print(Printer);
    }
    return true;
  }

  std::string &Message;
};

/// Atomics of all lanes on one address are combined within the wave first. A
/// tree takes a twentieth of the instructions of the default loop over the
/// lanes, but adds floats in another order. It is also fragile around calls,
/// and LLVM 19 can let its results overwrite those of lanes that are switched
/// off.
StringRef wayToCombineAtomics(KernelView &K) {
  auto Calls = [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && !Call->isInlineAsm() && !isa<IntrinsicInst>(Call);
  };
  auto ShowsOrder = [](const Instruction &I) {
    return isa<AtomicRMWInst>(I) &&
           (cast<AtomicRMWInst>(I).isFloatingPointOperation() ||
            !I.use_empty());
  };
  if (any_of(instructions(K.Kernel), Calls))
    return "Iterative";
  if (!hasSharedAtomics(K))
    return "None";
  return any_of(instructions(K.Kernel), ShowsOrder) ? "Iterative" : "DPP";
}

Error setOptions(KernelView &K, bool Checked) {
  auto Flag = [](bool Value) -> StringRef { return Value ? "true" : "false"; };
  // CodeGenPrepare takes time quadratic in the length of a block.
  constexpr size_t MaxPreparedBlock = 1500;
  bool HasLongBlock = any_of(K.Kernel, [](const BasicBlock &Block) {
    return Block.size() > MaxPreparedBlock;
  });
  bool HidesLatency = K.Spec.Choices.Scheduler == Schedule::Latency;
  bool FormedAddresses =
      !is_contained(K.Spec.Choices.SkippedPasses, "form-addresses");
  using Option = std::pair<StringRef, StringRef>;
  const Option All[] = {
      // formAddresses has done their work, and they would undo it.
      {"amdgpu-scalar-ir-passes", Flag(!FormedAddresses)},
      {"disable-lsr", Flag(FormedAddresses)},
      {"amdgpu-atomic-optimizer-strategy", wayToCombineAtomics(K)},
      {"disable-cgp", Flag(HasLongBlock)},
      // promoteArrays has placed every array, and the report says where.
      {"disable-promote-alloca-to-vector", "true"},
      {"disable-promote-alloca-to-lds", "true"},
      // The code generator's LICM is there for expanded divisions. Looking for
      // memory to promote once more would take a seventh of a compile.
      {"disable-licm-promotion", "true"},
      // LLVM 19 has a flag for it, and later versions a name.
      cl::getRegisteredOptions().count("amdgpu-sched-strategy")
          ? Option("amdgpu-sched-strategy", HidesLatency ? "max-ilp" : "")
          : Option("amdgpu-enable-max-ilp-scheduling-strategy",
                   Flag(HidesLatency)),
      {"verify-machineinstrs", Flag(Checked)},
      {"enable-legalize-types-checking", Flag(Checked)}};
  for (auto [Name, Value] : concat<const Option>(All, optionsAgainstFaults()))
    HONE_TRY(setLlvmOption(Name, Value));
  // The steps of an approximation must be fused as the original's were.
  K.Machine.Options.AllowFPOpFusion = K.Kernel.hasFnAttribute(FusesAnyProduct)
                                          ? FPOpFusion::Fast
                                          : FPOpFusion::Standard;
  return Error::success();
}

} // namespace

Error setLlvmOption(StringRef Name, StringRef Value) {
  cl::Option *Option = cl::getRegisteredOptions().lookup(Name);
  if (Option)
    Option->reset();
  if (!Option || Option->addOccurrence(0, Name, Value))
    return failure("internal error: this LLVM has no option -{0}={1}", Name,
                   Value);
  return Error::success();
}

Expected<TargetMachine &> targetMachineFor(StringRef TargetId) {
  static StringMap<std::unique_ptr<TargetMachine>> Machines;
  std::unique_ptr<TargetMachine> &Machine = Machines[TargetId];
  if (Machine)
    return *Machine;

  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  LLVMInitializeAMDGPUAsmParser();
  LLVMInitializeAMDGPUDisassembler();
  std::string Problem;
  TripleArgument Amdhsa(AmdTriple);
  const Target *Amd = TargetRegistry::lookupTarget(Amdhsa, Problem);
  if (!Amd)
    return createStringError(Problem);

  auto [Processor, Settings] = TargetId.split(':');
  SmallVector<std::string> Features;
  for (StringRef Setting : split(Settings, ':'))
    if (!Setting.empty())
      Features.push_back((Setting.take_back() + Setting.drop_back()).str());
  Machine.reset(Amd->createTargetMachine(Amdhsa, Processor, join(Features, ","),
                                         {}, Reloc::PIC_));
  return *Machine;
}

Expected<std::string> generateCode(KernelView K, bool Checked) {
  Module &M = *K.Kernel.getParent();
  std::string Problem;
  if (raw_string_ostream OS(Problem); verifyModule(M, &OS))
    return failure("internal error: invalid IR: {0}",
                   StringRef(Problem).trim());

  HONE_TRY(setOptions(K, Checked));
  SmallString<0> Object;
  raw_svector_ostream OS(Object);
  legacy::PassManager Passes;
  Passes.add(new TargetLibraryInfoWrapperPass(K.Machine.getTargetTriple()));
  if (K.Machine.addPassesToEmitFile(Passes, OS, nullptr,
                                    CodeGenFileType::ObjectFile))
    return failure("internal error: LLVM cannot emit AMDGPU objects");
  M.getContext().setDiagnosticHandler(std::make_unique<FirstError>(Problem));
  Passes.run(M);
  // The next job's own passes must not find these.
  K.Machine.Options.AllowFPOpFusion = FPOpFusion::Standard;
  HONE_TRY(setLlvmOption("disable-licm-promotion", "false"));
  M.getContext().setDiagnosticHandler(std::make_unique<DiagnosticHandler>());
  if (!Problem.empty())
    return failure("compile error: {0}", StringRef(Problem).trim());
  return Object.str().str();
}

} // namespace hone
